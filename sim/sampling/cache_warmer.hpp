#pragma once

#include <bitset>
#include "sim/chip/chip.hpp"
#include "sim/ir/tile/cursor.hpp"
#include "sim/sampling/level_counters.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// Functional warming: applies transfers to a chip's caches without simulating time.
class CacheWarmer {
 public:
  /// The tile that a load reads; empty for a gather or any other command.
  struct Tile {
    Count address = -1;
    Count bytes = 0;
    Count stride = 0;

    static Tile of(const Command& command);
    bool operator==(const Tile&) const = default;
  };

  /// `chip` was built of `machine`, which has only the sampled `slices`.
  CacheWarmer(const Machine& machine, const Chip& chip, const SliceSample& slices = {});

  /// Whether the machine has caches, and all take functional accesses. If not, it does nothing.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// The number of counters of all levels of the memory path.
  [[nodiscard]] std::size_t counters() const { return counters_; }
  /// A cache that sees only some warming accesses, so that its counts are unusable; or null.
  [[nodiscard]] const Component* bypassed() const { return inner_; }

  [[nodiscard]] const Chip& chip() const { return chip_; }
  /// Call it when the caches have changed by other means.
  void forget_tiles();
  /// Excludes the tile of an in-flight load from warming. A CPU core reads one tile many times in a
  /// row, and warming with the later reads would turn this load's misses into hits.
  void leave_to_core(const Tile& tile, std::size_t core);
  void pass(const Command& transfer, std::size_t core, std::span<Count> counters);
  /// Passes `bytes` that no launch uses, `dirty_share` of them as writes, and then reads `kept`.
  /// Returns what the simulated slices wrote back meanwhile, less their part of those writes.
  double fill(Count bytes, double dirty_share, std::span<const Extent> kept);
  /// Adds `bytes`, which may be negative, to the last cache's write-backs.
  void add_write_backs(double bytes, std::span<double> counters) const;
  /// The last cache's traffic to memory, from warming's `counters` or from the module's own.
  [[nodiscard]] Flow memory_flow(std::span<const Count> counters) const;
  [[nodiscard]] Flow simulated_memory_flow() const;

 private:
  /// A recently loaded tile. If few lines have entered the home cache (see `home_counters_`) since,
  /// loading it again would hit and change nothing behind, so warming omits that load.
  struct KnownTile {
    Tile tile;
    std::size_t owner = 0;
    /// The home cache's `filled_` when the tile was last loaded.
    Count filled = 0;
  };

  struct CoreState {
    MemoryModule* first_level = nullptr;
    /// The home cache instance that the core reaches; 0 if it reaches them all.
    std::size_t home = 0;
  };

  void find_home(const Machine& machine);
  bool is_at_home(const Tile& tile, std::size_t core);
  void send(const Command& transfer, std::size_t core, std::span<Count> counters);

  const Chip& chip_;
  /// The slices that each simulated one stands for.
  double slice_weight_;
  bool is_complete_ = false;
  /// The last cache, if it is a built-in one, and where its counters start.
  const Component* last_ = nullptr;
  std::size_t last_counters_ = 0;
  std::size_t counters_ = 0;
  std::vector<CoreState> cores_;
  /// If not 0, stores are split at this size, since partly written lines then need a fetch.
  Count store_piece_ = 0;

  /// Where the home cache's counters start. The home cache is the one that keeps tiles: the first,
  /// or the second if the first holds only the operands in use.
  std::size_t home_counters_ = 0;
  /// A cache in front of the home; null if there is none.
  const Component* inner_ = nullptr;
  /// Lines that have entered each home instance, and how many more a tile survives (0: none).
  std::vector<Count> filled_;
  Count stays_for_ = 0;
  std::vector<KnownTile> tiles_;
  std::vector<Extent> gathered_;
  /// The stores that no cache lies in front of.
  std::bitset<max_stores> passes_by_;
  Count unused_address_ = address_limit / 2;
};

}  // namespace xsim
