#pragma once

#include <deque>

#include "components/sequencer/command_source.hpp"
#include "sim/sampling/cost_model.hpp"
#include "sim/sampling/profile.hpp"
#include "sim/sampling/skipped_work.hpp"

namespace xsim {

/// Feeds a launch to the cores, measures what its commands cost, and can move all blocks on by a
/// span of time without simulating it. The commands under way stay, so queues stay full and blocks
/// keep their phases.
class BlockStreams : public CommandSource {
 public:
  BlockStreams(const Machine& machine, const Launch& launch, SkippedWork& skipped);

  [[nodiscard]] bool has_blocks() const override {
    return unattached_ > 0 || !unstarted_.is_over();
  }
  Block start(std::size_t index, Cycles cycle) override;
  bool next(std::size_t index, Command& command) override;
  void finished(std::size_t index, const Command& command, Cycles cycle) override;

  /// The cycles that skips and sampled loops have left out.
  [[nodiscard]] double left_out() const;

 protected:
  ~BlockStreams() = default;

  /// Takes up what was measured since the last call. Returns by what share it differs from what the
  /// latest rates had predicted.
  double close_window(const MemoryLoad& load);
  /// Moves on by up to `span` cycles, and returns by how many. It stops at a command that no window
  /// from `oldest_window` on has measured, at the last wave, and when blocks run out, since the
  /// others then get faster.
  double skip(double span, std::size_t oldest_window);
  /// Call it before a skip, so that the skip does not fetch what these loads are about to miss.
  void leave_loads_under_way(CacheWarmer& warmer) const;
  /// Books the skip that `cycles` came from. Returns how unlike all windows its load is.
  double close_skip(double cycles, const MemoryLoad& load);
  [[nodiscard]] bool was_stopped() const { return was_stopped_; }

  [[nodiscard]] Count running() const { return running_; }
  /// The commands so far, without their weights: those that have retired, and those skipped.
  [[nodiscard]] const Volume& simulated() const { return simulated_; }
  [[nodiscard]] const Volume& passed() const { return passed_; }

 private:
  /// The command that a core would have fetched next, and the cursor's slots after it.
  struct Seam {
    Command command;
    std::vector<Count> latest_slots;
    /// The last that a skip has passed since.
    std::optional<Command> wait;
  };

  /// A block's remaining commands.
  struct Stream {
    Cursor cursor;
    Count block = -1;
    Command ahead;
    bool has_ahead = false;
    /// Shared loads and barriers that were skipped to, but that another block already waits at.
    std::deque<Command> owed;
    Count barriers = 0;
    /// Sends less receives that skips have passed since a core last ended a block of it.
    Count messages = 0;
    /// Where it was before the skips since its core last fetched.
    std::optional<Seam> seam;
    /// The next commands whose costs tell nothing, since they are out of step with those before.
    Count unsettled = 0;

    /// Null at the block's end.
    const Command* peek() {
      has_ahead = has_ahead || (block >= 0 && cursor.next(ahead));
      return has_ahead ? &ahead : nullptr;
    }
  };

  struct InFlight {
    std::size_t cost_class = 0;
    Volume volume;
    double work = 0;
    double weight = 1;
    Cycles finished_at = -1;
    bool is_measured = true;
    CacheWarmer::Tile tile;
  };

  struct Place {
    Stream stream;
    /// Its core runs a block here, and that still fetches from the stream.
    bool is_running = false;
    bool is_attached = false;
    std::deque<InFlight> in_flight;
    Count retired = 0;
    /// What its sampled loops have left out.
    double weighted_cycles = 0;

    /// In a skip: how far it has come. Afterwards: by how much it is ahead of the others.
    double clock = 0;
    double last_step = 0;
    bool is_skipping = false;
  };

  struct CoreState {
    /// Its places that have work.
    std::size_t blocks = 0;
    Cycles retired_at = 0;
    /// What the window's commands took, and what they would have at the latest rates.
    double taken = 0;
    double expected = 0;
    /// By what share it was faster than that in the last window.
    double lead = 0;
  };

  struct ClusterState {
    /// The barriers that some block has issued.
    Count issued = 0;
    /// In a skip: the places that wait at the next.
    std::vector<std::size_t> waiting;
  };

  enum class StepEnd : std::uint8_t { iteration, barrier, unknown_cost, last_wave, no_blocks };

  [[nodiscard]] std::size_t core_of(std::size_t index) const { return index / resident_; }
  [[nodiscard]] bool is_copy(const Stream& stream, const Command& command) const;
  [[nodiscard]] std::size_t class_of(const Command& command, std::size_t index) const;
  ClusterState& cluster_of(const Stream& stream) {
    return clusters_[stream.block / launch_.kernel->cluster];
  }
  static void close_seam(Stream& stream);
  bool fetch(Stream& stream, Command& command);
  void open_block(Stream& stream);
  void retire(Place& place, std::size_t index);
  void weigh(Place& place, double cycles, double weight);

  StepEnd step(std::size_t index, std::size_t oldest_window);
  bool pass_barrier(std::size_t index);
  void pass(std::size_t index, double rate);
  double settle_clocks();

  const Launch& launch_;
  SkippedWork& skipped_;
  std::size_t resident_;
  /// The kinds of block whose costs are kept apart.
  std::size_t members_;
  Count window_;
  bool can_multicast_;
  Blocks unstarted_;
  std::vector<Place> places_;
  std::vector<CoreState> cores_;
  std::map<Count, ClusterState> clusters_;
  Count running_ = 0;
  /// Streams that a skip has begun, and no core yet runs.
  Count unattached_ = 0;
  CostModel costs_;
  Agenda<std::size_t> order_;
  /// Over all cores and windows: each lead times the one before, and the squares of those.
  double lead_products_ = 0;
  double lead_squares_ = 0;
  /// The share of a lead that lasts.
  double persistence_ = 0;
  bool was_stopped_ = false;
  Volume simulated_;
  Volume passed_;
  /// What weights add to the launch's time: in the open skip or window, and in past windows.
  double weighted_now_ = 0;
  double weighted_in_windows_ = 0;
  double weighted_in_all_ = 0;
};

}  // namespace xsim
