#include "sim/compile/placement/tile_room.hpp"

#include <algorithm>
#include <cmath>

#include "sim/compile/mapper.hpp"
#include "sim/compile/tiling.hpp"

namespace xsim {
namespace {

/// An op keeps the whole scratchpad if a share of it is estimated to be this much slower.
constexpr double max_slowdown_in_share = 1.05;

/// Two kernels run on a core at once only if their tiles fit together. So each op gets the least
/// share that hardly slows it, but one that prefetches at least half.
class RoomSharer {
 public:
  explicit RoomSharer(const Machine& machine) : machine_(machine) {}

  void share_among(const std::vector<Op*>& group) {
    const Count held = std::ranges::max(group, {}, &Op::resident_bytes)->resident_bytes;
    const Count eighth = (machine_.tile_capacity() - held) / 8;
    for (Op* op : group) {
      StreamSlot& slot = op->slot.value();
      slot.held_bytes = held;
      const double in_whole = estimate(*op);
      const Count own = op->resident_bytes;
      for (const Count eighths : {1, 4, 7}) {
        if (slot.prefetches && eighths < 4) continue;
        op->resident_bytes = machine_.tile_capacity() - eighths * eighth;
        if (estimate(*op) < max_slowdown_in_share * in_whole) {
          slot.room_bytes = std::min<Count>(4, eighths) * eighth;
          break;
        }
        op->resident_bytes = own;
      }
    }
  }

 private:
  /// Infinite if a task has no tiling.
  double estimate(const Op& op) {
    double cycles = 0;
    for (const Task& task : op.tasks) {
      const auto [known, is_new] =
          estimates_.try_emplace({{machine_, op, task}, task.pins.keys}, HUGE_VAL);
      try {
        if (is_new) known->second = best_plans(machine_, op, task, 1).front().cycles;
      } catch (const InputError&) {
        return HUGE_VAL;
      }
      cycles += known->second;
    }
    return cycles;
  }

  const Machine& machine_;
  std::map<std::pair<TilingKey, Tiling::Keys>, double> estimates_;
};

}  // namespace

void share_tile_room(const Machine& machine, const std::vector<std::vector<Op*>>& groups) {
  RoomSharer sharer(machine);
  for (const std::vector<Op*>& group : groups) sharer.share_among(group);
}

}  // namespace xsim
