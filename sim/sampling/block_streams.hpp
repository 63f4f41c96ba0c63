#pragma once

#include <deque>

#include "components/sequencer/command_source.hpp"
#include "sim/sampling/cost_model.hpp"
#include "sim/sampling/profile.hpp"
#include "sim/sampling/skipped_work.hpp"

namespace xsim {

/// Feeds a launch to the cores, measures what its commands cost, and can skip: fast-forward all
/// blocks without simulating them. Commands in flight stay, so queues stay full and blocks keep
/// their phases.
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

  /// Updates the rates from the window that just ended. Returns the relative error with which the
  /// previous rates predicted that window.
  double close_window(const MemoryLoad& load);
  /// Fast-forwards by up to `span` cycles, and returns the cycles skipped. It stops at a command
  /// that no window since `oldest_window` has measured, at the last wave, and when blocks run out.
  double skip(double span, std::size_t oldest_window);
  /// Call before a skip, so that warming does not fetch lines that in-flight loads are about to
  /// miss.
  void leave_loads_under_way(CacheWarmer& warmer) const;
  /// Records a skip of `cycles`. Returns the distance from its load to the nearest window's.
  double close_skip(double cycles, const MemoryLoad& load);
  [[nodiscard]] bool was_stopped() const { return was_stopped_; }

  [[nodiscard]] Count running() const { return running_; }
  /// Unweighted totals of the commands that have retired, and of those that were skipped.
  [[nodiscard]] const Volume& simulated() const { return simulated_; }
  [[nodiscard]] const Volume& passed() const { return passed_; }

 private:
  /// Where a skip left detailed simulation: the core's next command, and the cursor's slots then.
  struct Seam {
    Command command;
    std::vector<Count> latest_slots;
    /// The last wait command skipped since then.
    std::optional<Command> wait;
  };

  /// A block's remaining commands.
  struct Stream {
    Cursor cursor;
    Count block = -1;
    Command ahead;
    bool has_ahead = false;
    /// Shared loads and barriers that cannot be skipped, since another block already waits at them.
    std::deque<Command> owed;
    Count barriers = 0;
    /// Skipped sends minus skipped receives, since a core last ended a block of this stream.
    Count messages = 0;
    /// The position before any skips since the core's last fetch.
    std::optional<Seam> seam;
    /// How many of the next commands go unmeasured, while the pipeline settles after a skip.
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
    /// Whether the core runs a block in this place, and whether that block still fetches commands.
    bool is_running = false;
    bool is_attached = false;
    std::deque<InFlight> in_flight;
    Count retired = 0;
    /// The cycles that the block's sampled loops have left out.
    double weighted_cycles = 0;

    /// During a skip: the cycles skipped so far. Afterwards: the lead over the mean of all places.
    double clock = 0;
    double last_step = 0;
    bool is_skipping = false;
  };

  struct CoreState {
    /// The core's places that have work.
    std::size_t blocks = 0;
    Cycles retired_at = 0;
    /// What the window's commands took, and what they would have at the latest rates.
    double taken = 0;
    double expected = 0;
    /// The core's relative speedup over the prediction, in the last window.
    double lead = 0;
  };

  struct ClusterState {
    /// The barriers that some block has issued.
    Count issued = 0;
    /// During a skip: the places that wait at the next barrier.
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
  /// Blocks in a cluster; each has its own cost classes.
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
  /// Sums over cores and windows, for the lag-1 autocorrelation of the leads.
  double lead_products_ = 0;
  double lead_squares_ = 0;
  /// The share of a core's lead that carries over to the next window.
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
