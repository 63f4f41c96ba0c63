#pragma once

#include "sim/chip/chip.hpp"
#include "sim/ir/tile/cursor.hpp"
#include "sim/sampling/level_counters.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// Sends transfers through a chip's caches in no time.
class CacheWarmer {
 public:
  /// What a load reads. It has no bytes for a gather, or for any other command.
  struct Tile {
    Count address = -1;
    Count bytes = 0;
    Count stride = 0;

    static Tile of(const Command& command);
    bool operator==(const Tile&) const = default;
  };

  /// `slices` are those that `chip` was built with.
  CacheWarmer(const Machine& machine, const Chip& chip, const SliceSample& slices = {});

  /// Whether the machine has caches, and all take functional accesses. If not, it does nothing.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Those of all levels of the memory path, one after another.
  [[nodiscard]] std::size_t counters() const { return counters_; }
  /// A cache that does not see all of them, so that its counts say nothing; or null.
  [[nodiscard]] const Component* bypassed() const { return inner_; }

  [[nodiscard]] const Chip& chip() const { return chip_; }
  /// Call it when the caches have changed by other means.
  void forget_tiles();
  /// For a load under way. A core that works from its caches reads one tile many times in a row,
  /// and passing the later reads would turn this one's misses into hits.
  void leave_to_core(const Tile& tile, std::size_t core);
  void pass(const Command& transfer, std::size_t core, std::span<Count> counters);
  /// Passes `bytes` that no launch uses, `dirty_share` of them as writes, and then reads `kept`.
  /// Returns what the simulated slices wrote back meanwhile, less their part of those writes.
  double fill(Count bytes, double dirty_share, std::span<const Extent> kept);
  /// Adds bytes that the last cache wrote back, or takes them off.
  void add_write_backs(double bytes, std::span<double> counters) const;
  /// What the last cache sent on, by such counters, or by its own.
  [[nodiscard]] Flow memory_flow(std::span<const Count> counters) const;
  [[nodiscard]] Flow simulated_memory_flow() const;

 private:
  /// Most loads are of a tile that was loaded a moment ago. If little has entered the home cache
  /// since, it is still there, and nothing behind would see it. So it is left out.
  struct KnownTile {
    Tile tile;
    std::size_t owner = 0;
    /// The home's `filled_` when it last passed.
    Count filled = 0;
  };

  struct CoreState {
    MemoryModule* first_level = nullptr;
    /// The instance of the home cache that it reaches; 0 if it reaches them all.
    std::size_t home = 0;
  };

  void find_home(const Machine& machine);
  bool is_at_home(const Tile& tile, std::size_t core);
  void send(const Command& transfer, MemoryModule& level, std::span<Count> counters);

  const Chip& chip_;
  /// The slices that each simulated one stands for.
  double slice_weight_;
  bool is_complete_ = false;
  /// The last cache, if it is a built-in one, and where its counters start.
  const Component* last_ = nullptr;
  std::size_t last_counters_ = 0;
  std::size_t counters_ = 0;
  std::vector<CoreState> cores_;
  /// Stores go in pieces of this size if that splits lines, which then need a fetch; or 0.
  Count store_piece_ = 0;

  /// The home is the first cache, or the second where cores work from the first. This is where its
  /// counters start.
  std::size_t home_counters_ = 0;
  /// A cache in front of the home; null if there is none.
  const Component* inner_ = nullptr;
  /// By instance of the home: the lines that have entered. A tile stays for this many; 0 for none.
  std::vector<Count> filled_;
  Count stays_for_ = 0;
  std::vector<KnownTile> tiles_;
  std::vector<Extent> gathered_;
  Count unused_address_ = address_limit / 2;
};

}  // namespace xsim
