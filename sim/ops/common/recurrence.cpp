#include "sim/ops/common/recurrence.hpp"

#include <fmt/format.h>

#include <bit>

namespace xsim {
namespace {

double scan_cycles(const ScanPlan& plan, const ScanCost& cost, const Target& target) {
  const double rounds = real(ceil_div(cost.items, plan.blocks));
  const double steps = rounds * cost.steps;
  const double memory = target.transfer_cycles(real(cost.items) * cost.bytes, rounds * cost.bytes);
  const double compute = rounds * cost.cycles;
  const double chain = (steps * target.memory_latency + memory + compute) / real(plan.slots);
  return target.launch_cycles(plan.blocks) + 2 * target.memory_latency +
         std::max({memory, compute, chain}) + std::min(memory, compute) / steps + 0.05 * memory;
}

}  // namespace

TaskOperand state_operand(std::vector<Count> shape, const Precision& precision) {
  if (is_blocked(precision.kv))
    throw ValueError(
        fmt::format("a state cannot have the block format {}; set kv_dtype to a plain "
                    "dtype",
                    info(precision.kv).name));
  return {"state", std::move(shape), precision.kv, TaskOperand::Access::update, Content::kv_cache};
}

Tiling ScanPlan::keys() const {
  Tiling keys = Tiling()
                    .set("tile_m", rows, Tiling::Role::tile_side)
                    .set("tile_n", cols, Tiling::Role::tile_side);
  if (heads > 0) keys.set("heads", heads);
  return keys.set("stages", slots, Tiling::Role::schedule).set("blocks", blocks);
}

void rank_scan_plans(const ScanSizes& sizes,
                     const std::function<ScanCost(Call&, const ScanPlan&)>& describe,
                     const Target& target, Ranking& ranking) {
  const auto offer = [&](ScanPlan plan) {
    for (const Count slots : ranking.stages()) {
      plan.slots = slots;
      Call call;
      const ScanCost cost = describe(call, plan);
      if (ranking.resident(target, call.kernel.buffer_bytes(false),
                           call.kernel.buffer_bytes(true)) == 0)
        continue;
      for (const Count blocks : ranking.choices("blocks", target.thread_counts())) {
        plan.blocks = target.threads_for(blocks, cost.items);
        ranking.offer(plan, scan_cycles(plan, cost, target));
      }
      return;
    }
  };
  for (const Count rows : ranking.choices("tile_m", sizes.rows, 1, sizes.rows.front())) {
    for (const Count cols : ranking.choices("tile_n", sizes.cols, 1, sizes.cols.front())) {
      for (const Count heads : sizes.heads) offer({rows, cols, heads});
    }
  }
}

std::vector<Count> halvings(Count extent, Count maximum) {
  std::vector<Count> sizes{std::min(extent, maximum)};
  while (sizes.back() > 1)
    sizes.push_back(
        static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(sizes.back() - 1))));
  return sizes;
}

StateTiles::StateTiles(KernelBuilder& kernel, Dtype stored, Count rows, Count cols, Count slots)
    : kernel_(&kernel), wide_(kernel.buffer("State", Dtype::fp32, rows, cols, slots, true)) {
  if (stored != Dtype::fp32) stored_ = kernel.buffer("StoredState", stored, rows, cols, slots);
}

void StateTiles::load(const Expr& slot, const Region& from) const {
  const Operand loaded = in_slot(stored_.value_or(wide_), slot);
  kernel_->load(loaded, from);
  if (stored_) kernel_->vector(VectorFunction::convert, {at(slot), loaded}, from.rows, from.cols);
}

void StateTiles::store(const Expr& slot, const Region& into) const {
  const Operand stored = in_slot(stored_.value_or(wide_), slot);
  if (stored_) kernel_->vector(VectorFunction::convert, {stored, at(slot)}, into.rows, into.cols);
  kernel_->store(stored, into);
}

}  // namespace xsim
