#pragma once

#include <array>

#include "components/common/compute_unit.hpp"
#include "components/common/containers.hpp"
#include "components/dma/dma_engine.hpp"
#include "components/sequencer/grid.hpp"

namespace xsim {

class Dispatcher;
class Link;

/// The modules of one core.
struct CoreUnits {
  /// The core's scratchpad or load queue.
  DmaEngine* dma = nullptr;
  /// The units of each of the machine's kinds. The first are arrays, and the second vector units.
  std::vector<std::vector<ComputeUnit*>> kinds;
  /// For each VectorFunction, the vector unit that runs it.
  std::span<const std::size_t> engine_of;
  /// Shared by all cores; null if the machine has none.
  Link* link = nullptr;
  /// For each Dtype, the kind of array that multiplies it; and the kind that works in a memory.
  std::span<const std::size_t> array_of{};
  std::size_t kind_in_memory = 0;
  /// Null if the core has no accumulator memory.
  ScratchpadBanks* accumulators = nullptr;

  [[nodiscard]] std::size_t kind_of(const Command& command) const {
    if (command.on_array) return array_of[static_cast<std::size_t>(command.dtype)];
    if (command.verb == Verb::matmul) return command.is_in_memory() ? kind_in_memory : 1;
    return 1 + engine_of[static_cast<std::size_t>(command.function)];
  }
  [[nodiscard]] const std::vector<ComputeUnit*>& serving(const Command& command) const {
    return kinds[kind_of(command)];
  }
};

/// Blocks that run together and synchronise, in program order, at their shared loads and barriers.
struct Cluster {
  Count first_block = 0;
  Count size = 1;
  Count unfinished = 0;
  Count barriers_held = 0;
  /// The commands that have arrived at the next barrier.
  std::vector<Ticket> waiting;
};

/// The cycles in which at least one of some commands is under way.
class BusyTime {
 public:
  void start(Cycles cycle) { since_ = open_++ == 0 ? cycle : since_; }
  void end(Cycles cycle) { cycles_ += --open_ == 0 ? cycle - since_ : 0; }
  [[nodiscard]] Cycles until(Cycles cycle) const {
    return cycles_ + (open_ > 0 ? cycle - since_ : 0);
  }

 private:
  Count open_ = 0;
  Cycles since_ = 0;
  Cycles cycles_ = 0;
};

/// What one core has done for one grid.
struct CoreAccount {
  /// A bit for each of the core's places for the grid's blocks that is taken.
  Mask places = 0;
  /// When its last command ended, and the stall cause of a unit that waited for it.
  Cycles last_end = 0;
  Cause last_cause = Cause::idle;
  /// The cycles that the grid had left out when its last block ended.
  double left_out_until_end = 0;
  BusyTime transfers;
  BusyTime messages;
  /// The cycles of `transfers` before the grid began.
  Cycles prefetch_cycles = 0;
};

/// Runs blocks on one core: issues each command to its unit once the tiles it uses are ready.
class Sequencer final : public Module, public Issuer {
 public:
  Sequencer(sc_core::sc_module_name name, const Placement& placement, Count number, CoreUnits units,
            Count window, Cycles block_overhead, Dispatcher& dispatcher);

  [[nodiscard]] const CoreUnits& units() const { return units_; }
  [[nodiscard]] const CoreRoom& taken_room() const { return taken_; }
  [[nodiscard]] const CoreAccount& account_of(const Grid& grid) const {
    return accounts_[grid.account];
  }
  [[nodiscard]] Count blocks_of(const Grid& grid) const {
    return std::popcount(account_of(grid).places);
  }

  void open_account(const Grid& grid);
  /// From the grid's beginning on, its units' cycles are charged to it.
  void begin(const Grid& grid);
  /// Takes the grid's next block, and returns it.
  CommandSource::Block start_block(Grid& grid, Cluster& cluster, Cycles cycle);
  void finished(std::size_t block_index, std::size_t place, Cycles cycle) override;
  void explain_waits(std::vector<std::string>& lines) const override;

 private:
  struct Entry {
    Command command;
    Count age = 0;
    Count pieces_left = 0;
    /// The command's index among the block's shared loads and barriers, its sends, or its receives.
    Count barrier = 0;
    Cycles issued_at = 0;
  };

  /// The entries that must finish before one is issued, and those that need only have started.
  struct Dependencies {
    Mask after_end = 0;
    Mask after_start = 0;
  };

  /// The unfinished entries that use a buffer slot.
  struct SlotUsers {
    Mask readers = 0;
    Mask writers = 0;
  };

  struct Block {
    Grid* grid = nullptr;
    /// The block's place in the CommandSource.
    std::size_t place = 0;
    Count index = 0;
    /// The weight of the oldest unfinished command.
    double weight = 1;
    /// The number of blocks that this one stands for.
    double blocks = 1;
    /// Null while this place holds no block.
    Cluster* cluster = nullptr;
    std::vector<Entry> window;
    Mask live = 0;
    Mask unissued = 0;
    /// Unissued entries that wait for others, and live entries that are matmuls.
    Mask blocked = 0;
    Mask matmuls = 0;
    /// By entry, and by slot. They are stored apart from the entries, since each command scans
    /// them.
    std::vector<Dependencies> dependencies;
    std::vector<SlotUsers> slots;
    bool is_exhausted = false;
    /// A wait or a barrier holds back all that follows it.
    bool is_fenced = false;
    Count barriers = 0;
    /// Its sends and receives so far: those fetched, and those issued.
    Count sends_fetched = 0, receives_fetched = 0, sends = 0, receives = 0;
    Cycles starts_at = 0;
    /// The age of the barrier that the block waits at. Later loads wait too, so as not to delay it.
    Count waiting_age = INT64_MAX;
  };

  void step(Cycles cycle) override;
  void fetch(Block& block);
  void end_block(Block& block, Cycles cycle);
  static void update_weight(Block& block, Cycles cycle);
  static void find_dependencies(Block& block, int place);
  static void release(Block& block, Mask Dependencies::*kind, Mask entry);
  bool issue_oldest_ready(Cycles cycle);
  bool can_issue(const Block& block, const Entry& entry, Cycles cycle);
  void issue(const Ticket& ticket, Cycles cycle);
  void exchange(Block& block, const Command& command, const Ticket& ticket, Cycles cycle);
  void hold_barrier(Cluster& cluster, Cycles cycle);
  static std::string absentees(const Cluster& cluster);
  static Block& block_of(const Ticket& ticket) {
    return static_cast<Sequencer*>(ticket.issuer)->blocks_[ticket.block];
  }
  static Entry& entry_of(const Ticket& ticket) { return block_of(ticket).window[ticket.entry]; }

  CoreAccount& account_of(const Block& block) { return accounts_[block.grid->account]; }

  Count number_;
  CoreUnits units_;
  std::vector<std::size_t> array_kinds_;
  Count window_;
  Cycles block_overhead_;
  Dispatcher* dispatcher_;
  std::vector<Block> blocks_;
  std::vector<CoreAccount> accounts_;
  CoreRoom taken_;
  Count fetched_ = 0;
};

}  // namespace xsim
