#include "sim/runtime/trace_runner.hpp"

#include <algorithm>

#include "sim/compile/mapper.hpp"
#include "sim/runtime/timeline/recorder.hpp"
#include "sim/sampling/error_model.hpp"
#include "sim/sampling/group_sampler.hpp"
#include "sim/sampling/launch_plan.hpp"
#include "sim/sampling/loop_strata.hpp"
#include "sim/sampling/loop_variation.hpp"
#include "sim/sampling/uncached_runner.hpp"

namespace xsim {
namespace {

/// Without caches, a short launch that repeats is simulated about this often.
constexpr double usual_repeats = 16;

class TraceRunner {
 public:
  TraceRunner(const Machine& machine, const Trace& trace, const RunOptions& options,
              LaunchMemo& memo, double at_least_s, LaunchPlan* plan = nullptr)
      : machine_(machine),
        trace_(trace),
        options_(options),
        at_least_s_(at_least_s),
        statements_(trace.main.statements),
        timeline_(options.timeline),
        plan_(plan),
        variables_(trace.main.variables.size()) {
    if (timeline_ != nullptr) timeline_->begin(machine, trace);
    result_.tallies.resize(trace.ops.size());
    result_.counts.resize(trace.ops.size());
    result_.host_steps.resize(trace.ops.size());
    if (options.fidelity == Fidelity::fast) {
      if (plan == nullptr) uncached_.emplace(machine, options.is_rough, memo);
      return;
    }
    exact_.emplace(machine, options.dram_log);
    if (options.on_progress)
      exact_->on_heartbeat([this](Cycles running) { report_progress(running); });
  }

  TraceRun run() {
    run_range(0, statements_.size(), {});
    if (exact_) {
      exact_->flush_log();
      result_.mean_read_latency_s = exact_->mean_read_latency_s();
      result_.dirty_bytes = exact_->chip().dirty_bytes();
    }
    if (plan_ != nullptr) result_.dirty_bytes = plan_->dirty_bytes();
    return std::move(result_);
  }

 private:
  /// A `run` statement as the main program has reached it.
  struct Site {
    std::size_t at = 0;
    std::size_t op = 0;
    LaunchReuse::Identity identity;
    /// In a `streams` block: the host's work before it, which the timeline has yet to show.
    std::vector<HostWork> host_work;
  };

  void run_range(std::size_t begin, std::size_t end, const Standing& standing) {
    for (std::size_t at = begin; at < end; ++at) {
      const Statement& statement = statements_[at];
      located({trace_.source, statement.line}, "", [&] {
        if (statement.verb == Verb::loop) {
          if (timeline() != nullptr) timeline_->open_loop(at);
          run_loop(at, standing);
          if (timeline() != nullptr) timeline_->close_loop();
          at = statement.partner;
        } else if (statement.verb == Verb::when) {
          if (value(statement, 0) == 0) at = statement.partner;
        } else if (statement.verb == Verb::let) {
          variables_[statement.subject] = value(statement, 0);
        } else if (statement.verb == Verb::op) {
          op_ = statement.subject;
          is_warming_ = false;
          if (timeline() != nullptr) timeline_->open_op(op_);
          result_.counts[op_] = checked_add(result_.counts[op_], standing.weight);
        } else if (statement.verb == Verb::warmup) {
          is_warming_ = true;
        } else if (statement.verb == Verb::host) {
          spend_host_time(static_cast<HostWork>(statement.subject), standing);
        } else if (statement.verb == Verb::run) {
          launch(at, standing);
        } else if (statement.verb == Verb::streams) {
          run_streams(at, standing);
          at = statement.partner;
        } else if (group_) {
          direct_stream(statement, *group_);
        }
      });
    }
  }

  /// The launches of a `streams` block are drawn once it has run.
  [[nodiscard]] TimelineRecorder* timeline() const { return group_ ? nullptr : timeline_; }

  /// Behind caches, a first walk only lists the launches.
  [[nodiscard]] bool is_listing() const { return plan_ != nullptr && !plan_->is_simulated(); }

  [[nodiscard]] Count value(const Statement& statement, std::size_t index) const {
    return statement.values[index].evaluate(variables_);
  }

  void run_loop(std::size_t at, const Standing& outer) {
    const Statement& loop = statements_[at];
    const Count from = value(loop, attribute::from);
    const Count step = value(loop, attribute::step);
    const Count iterations = iterations_of(from, value(loop, attribute::to), step);
    if (iterations == 0) return;
    const auto run_stratum = [&](const LoopStrata::Stratum& stratum) {
      variables_[loop.subject] = from + stratum.iteration * step;
      if (timeline() != nullptr) timeline_->open_iteration(at, stratum.iteration, stratum.size);
      run_range(at + 1, loop.partner, stratum.standing);
      if (timeline() != nullptr) timeline_->close_iteration();
    };
    const Variation variation = exact_ || group_ ? Variation::control : variation_in(trace_, at);
    if (variation == Variation::control) {
      const Standing inner = strata_.inside(outer, iterations);
      for (Count iteration = 0; iteration < iterations; ++iteration)
        run_stratum({iteration, 1, inner});
      return;
    }
    std::optional<double> spread;
    if (variation == Variation::sizes)
      spread = spread_of_sizes(trace_, at, variables_, from, step, iterations);
    std::ranges::for_each(strata_.sample(outer, iterations, spread), run_stratum);
  }

  void spend_host_time(HostWork work, const Standing& standing) {
    if (is_warming_) return;
    Cycles cycles = host_cycles(machine_, work);
    if (work == HostWork::preparation) {
      cycles -= rounded(std::exchange(unprepared_cycles_, 0) / real(standing.weight));
      if (cycles <= 0) return;
    } else {
      unprepared_cycles_ += real(cycles) * real(standing.weight);
    }
    result_.tallies[op_].add(Tally::of_host(machine_, cycles), standing.weight);
    if (is_of_step(work))
      result_.host_steps[op_] =
          checked_add(result_.host_steps[op_], product(cycles, standing.weight));
    if (timeline() != nullptr) timeline_->add_host_work(work, cycles);
    if (timeline() != timeline_) undrawn_.push_back(work);
  }

  Tally run_exactly(std::size_t at, const Launch& launch) {
    return timeline_ != nullptr ? timeline_->run_watched(*exact_, at, launch) : exact_->run(launch);
  }

  void launch(std::size_t at, const Standing& standing) {
    const Statement& statement = statements_[at];
    Launch launch = launch_of(machine_, trace_, statement, {});
    LaunchReuse::Identity identity{{statement.subject}, {}};
    for (std::size_t i = 0; i < statement.values.size(); ++i) {
      launch.arguments.push_back(value(statement, i));
      if (launch.kernel->parameters[i].is_size) {
        identity.sizes.push_back(launch.arguments.back());
      } else {
        identity.kernel.push_back(store_at(launch.arguments.back()));
        const std::size_t store = identity.kernel.back();
        if (store >= machine_.stores.size()) result_.stray_line = statement.line;
        result_.stores.insert(store < machine_.stores.size() ? store : 0);
      }
    }
    if (group_ && !is_warming_) group_->add(launch);
    if (is_listing()) return plan_->add(launch, op_, is_warming_ ? 0 : standing.weight);
    if (is_warming_) {
      if (exact_) exact_->run(launch);
      return;
    }
    Site site{at, op_, std::move(identity), std::exchange(undrawn_, {})};
    if (!group_) return account(site, launch, time_alone(site, launch, standing), standing);
    group_sites_.push_back(std::move(site));
  }

  TimedLaunch time_alone(const Site& site, const Launch& launch, const Standing& standing) {
    if (exact_) return {run_exactly(site.at, launch)};
    if (!uncached_) return plan_->next();
    // Where layers alternate, a short loop may hold an op that has already run often.
    const bool is_one_of_few =
        standing.is_one_of_few && result_.counts[site.op] <= max_few_iterations;
    return uncached_->run(launch, site.identity,
                          {standing.size_samples, standing.times,
                           at_least_s_ * machine_.clock.hertz(), is_one_of_few});
  }

  void account(const Site& site, const Launch& launch, TimedLaunch timed,
               const Standing& standing) {
    auto& [tally, was_simulated] = timed;
    if (standing.weight > 1 || strata_.has_reordered())
      allow_for(Sampling::surroundings, machine_, tally);
    if (uncached_)
      allow_for_refresh(machine_, rounded(std::min(standing.times, usual_repeats)), tally);
    if (timeline_ != nullptr) timeline_->add_launch(site.at, launch, tally, was_simulated);
    result_.tallies[site.op].add(tally, standing.weight, was_simulated);
    const double cycles = real(tally.cycles.total() - tally.hidden_cycles) * real(standing.weight);
    done_cycles_ += cycles;
    unprepared_cycles_ += cycles;
    if (options_.on_progress) report_progress(0);
  }

  void direct_stream(const Statement& statement, StreamGroup& group) const {
    if (statement.verb == Verb::stream) group.select(value(statement, 0));
    if (statement.verb == Verb::await) group.await(value(statement, 0));
    if (statement.verb == Verb::prefetch) group.prefetch();
  }

  TimedGroup time_together(const StreamGroup& group, const Standing& standing) {
    if (exact_) return run_whole(*exact_, group);
    if (uncached_ && groups_.is_short(group))
      return groups_.run_short(group, [&] { return uncached_->run_whole(group); });
    const bool has_run_together = plan_ != nullptr && plan_->next_is_joined();
    std::vector<TimedLaunch> alone;
    for (const StreamGroup::Member& member : group.members())
      alone.push_back(time_alone(group_sites_[alone.size()], member.launch, standing));
    return has_run_together ? alone : groups_.run_long(group, std::move(alone));
  }

  /// Reads the whole block, and then runs its launches together.
  void run_streams(std::size_t at, const Standing& standing) {
    const std::vector<Expr>& limits = statements_[at].values;
    group_.emplace(limits[attribute::held].evaluate_or(0, variables_),
                   limits[attribute::blocks].evaluate_or(StreamGroup::usual_blocks, variables_));
    group_sites_.clear();
    if (group_->held_bytes() > machine_.tile_capacity())
      throw ValueError("streams: held= is more than a core's scratchpad");
    run_range(at + 1, statements_[at].partner, standing);
    const StreamGroup group = std::exchange(group_, std::nullopt).value();
    // In a loop, reuse gains more than running them together does.
    if (is_listing() && group.has_several_streams() && standing.times == 1)
      plan_->join(group, groups_.has_shorter_copies(group));
    if (!group.members().empty() && !is_listing()) account(group, standing);
    if (timeline_ == nullptr) return;
    if (group_sites_.empty() || group_sites_.back().op != op_) timeline_->open_op(op_);
    draw_host_work(std::exchange(undrawn_, {}));
  }

  void draw_host_work(const std::vector<HostWork>& works) const {
    for (const HostWork work : works) timeline_->add_host_work(work, host_cycles(machine_, work));
  }

  void account(const StreamGroup& group, const Standing& standing) {
    TimedGroup timed = time_together(group, standing);
    for (std::size_t i = 0; i < group_sites_.size(); ++i) {
      const Site& site = group_sites_[i];
      if (timeline_ != nullptr && (i == 0 || site.op != group_sites_[i - 1].op))
        timeline_->open_op(site.op);
      draw_host_work(site.host_work);
      account(site, group.members()[i].launch, std::move(timed[i]), standing);
    }
  }

  void report_progress(Cycles running) const {
    options_.on_progress({trace_.ops[op_].name,
                          (done_cycles_ + real(running)) / machine_.clock.hertz(), at_least_s_});
  }

  const Machine& machine_;
  const Trace& trace_;
  const RunOptions& options_;
  double at_least_s_;
  const std::vector<Statement>& statements_;
  /// Null for none.
  TimelineRecorder* timeline_;
  std::optional<KernelRunner> exact_;
  std::optional<UncachedRunner> uncached_;
  /// Null unless it is `fast` behind caches.
  LaunchPlan* plan_;
  LoopStrata strata_{plan_ != nullptr};
  GroupSampler groups_{machine_};
  /// The `streams` block that is being read, and where its launches stand.
  std::optional<StreamGroup> group_;
  std::vector<Site> group_sites_;
  std::vector<HostWork> undrawn_;

  std::vector<Count> variables_;
  std::size_t op_ = 0;
  /// Launches only warm the caches, and are not timed.
  bool is_warming_ = false;
  double done_cycles_ = 0;
  /// Since the last `host preparation`, each times its weight.
  double unprepared_cycles_ = 0;
  TraceRun result_;
};

}  // namespace

TraceRun run_trace(const Machine& machine, const Trace& trace, const RunOptions& options,
                   LaunchMemo& memo, double at_least_s) {
  memo.trim();
  if (options.fidelity != Fidelity::fast || machine.caches().empty())
    return TraceRunner(machine, trace, options, memo, at_least_s).run();
  // One walk through the trace lists its launches, and a second adds up what they took.
  LaunchPlan plan(machine, options.is_rough, options.is_one_of_many);
  TraceRunner(machine, trace, {}, memo, at_least_s, &plan).run();
  located({trace.source}, "", [&] { plan.simulate(options.workers, memo); });
  return TraceRunner(machine, trace, options, memo, at_least_s, &plan).run();
}

}  // namespace xsim
