#pragma once

#include <memory>
#include <optional>

#include "sim/base/timeline.hpp"
#include "sim/chip/tally.hpp"
#include "sim/ir/tile/cursor.hpp"
#include "sim/runtime/timeline/scope_tree.hpp"

namespace xsim {

class KernelRunner;
class TileDrawer;

struct TimelineRequest {
  static constexpr Count usual_events = 100'000;

  /// The op to show; empty for an overview of all ops.
  std::string op;
  /// In seconds.
  std::optional<std::pair<double, double>> window;
  Count events = usual_events;
};

/// Records what a trace's main program does, and makes a timeline of it afterwards. The run's
/// machine must outlive the recorder.
class TimelineRecorder {
 public:
  explicit TimelineRecorder(TimelineRequest request);
  TimelineRecorder(const TimelineRecorder&) = delete;
  TimelineRecorder& operator=(const TimelineRecorder&) = delete;
  ~TimelineRecorder();

  /// Throws InputError if the trace lacks the op that was asked for.
  void begin(const Machine& machine, const Trace& trace);
  [[nodiscard]] bool has_begun() const { return machine_ != nullptr; }

  /// `site` is a statement's place in the main program.
  void open_loop(std::size_t site);
  void open_iteration(std::size_t site, Count iteration, Count stands_for);
  void close_iteration() { tree_.close(Scope::Kind::iteration); }
  void close_loop() { tree_.close(Scope::Kind::loop); }
  void open_op(std::size_t op);
  void add_host_work(HostWork work, Cycles cycles);
  /// Runs a launch of an exact run, and keeps its tiles if they are wanted.
  Tally run_watched(KernelRunner& runner, std::size_t site, const Launch& launch);
  void add_launch(std::size_t site, const Launch& launch, const Tally& tally, bool was_simulated);

  /// It simulates again the launches whose tiles it shows, if they were sampled or ran on streams.
  Timeline draw(const RunResult& result);

 private:
  void add_leaf(Scope leaf);
  [[nodiscard]] bool is_wanted(std::size_t op) const;
  /// The events that a launch's tiles and counters may take.
  Count room_for(std::size_t site, bool may_repeat);
  void run_again(const Span& whole, bool only_streams);
  [[nodiscard]] Interval first_run_of_op(const Span& whole) const;

  TimelineRequest request_;
  const Machine* machine_ = nullptr;
  Trace trace_;
  Interval window_;
  ScopeTree tree_;
  Timeline timeline_;
  std::unique_ptr<TileDrawer> drawer_;

  std::size_t op_ = 0;
  /// In an exact run: the time so far, and how many runs of the requested op have begun.
  Cycles now_ = 0;
  Count wanted_runs_ = 0;
  /// Events are kept for the first launch of each `run` statement.
  std::vector<bool> awaits_share_;
  std::vector<bool> is_in_streams_;
  Count awaiting_ = 0;
  Count share_ = 0;
  bool lacks_tiles_ = false;
};

}  // namespace xsim
