#include "sim/engine/trace_runner.hpp"

#include <algorithm>
#include <map>

#include "sim/engine/launch_sampler.hpp"

namespace xsim {
namespace {

// Spans are in periods of the memory's refresh, whose phase is the main noise in a short launch.

/// A loop's sample is wide enough when it holds this much simulated time.
constexpr Count loop_budget = 96;
/// A launch this long is reused, once its runs add up to `reusable_total`.
constexpr Count reusable_each = 4;
constexpr Count reusable_total = 16;
/// The least turns sampled of a loop over which sizes change; and an inner loop's share of the
/// budget.
constexpr Count least_strata = 12;

class TraceRunner {
 public:
  TraceRunner(const Machine& machine, const Trace& trace, const RunOptions& options,
              double at_least_s)
      : machine_(machine),
        trace_(trace),
        options_(options),
        at_least_s_(at_least_s),
        statements_(trace.main.statements),
        runner_(machine, options.dram_log),
        is_fast_(options.fidelity == Fidelity::fast),
        cache_bytes_(machine.cache_capacity()),
        variables_(trace.main.variables.size()) {
    result_.tallies.resize(trace.ops.size());
    result_.counts.resize(trace.ops.size());
    if (options.on_progress)
      runner_.on_heartbeat([this](Cycles running) { report_progress(running); });
  }

  TraceRun run() {
    run_range(0, statements_.size(), 1, loop_budget * runner_.memory_period());
    runner_.flush_log();
    result_.mean_read_latency_s = runner_.mean_read_latency_s();
    return std::move(result_);
  }

 private:
  /// Earlier runs of one kernel with the same sizes.
  struct History {
    std::vector<Tally> runs;
    Cycles cycles = 0;
    std::size_t reuses = 0;
  };

  void run_range(std::size_t begin, std::size_t end, Count weight, Cycles budget) {
    for (std::size_t at = begin; at < end; ++at) {
      const Statement& statement = statements_[at];
      located({trace_.source, statement.line}, "", [&] {
        if (statement.verb == Verb::loop) {
          run_loop(at, weight, budget);
          at = statement.partner;
        } else if (statement.verb == Verb::when) {
          if (value(statement, 0) == 0) at = statement.partner;
        } else if (statement.verb == Verb::let) {
          variables_[statement.subject] = value(statement, 0);
        } else if (statement.verb == Verb::op) {
          op_ = statement.subject;
          result_.counts[op_] = checked_add(result_.counts[op_], weight);
        } else if (statement.verb == Verb::run) {
          launch(statement, weight);
        }
      });
    }
  }

  [[nodiscard]] Count value(const Statement& statement, std::size_t index) const {
    return statement.values[index].evaluate(variables_);
  }

  /// The first turn runs for itself. The others are cut into strata, and the middle turn of each
  /// stands for it. Strata are odd, so that what grows evenly over the turns comes out exactly.
  void run_loop(std::size_t at, Count weight, Cycles budget) {
    const Statement& loop = statements_[at];
    const Count from = value(loop, attribute::from);
    const Count step = value(loop, attribute::step);
    const Count turns = turns_of(from, value(loop, attribute::to), step);
    if (turns == 0) return;
    const auto run_turn = [&](Count turn, Count stands_for) {
      variables_[loop.subject] = from + turn * step;
      run_range(at + 1, loop.partner, product(weight, stands_for), budget / least_strata);
    };
    const Cycles cost_before = cost_;
    const Count traffic_before = traffic_;
    run_turn(0, 1);

    const Count rest = turns - 1;
    const Variation variation = is_fast_ ? variation_in(at) : Variation::control;
    Count strata = rest;
    if (variation != Variation::control) {
      const Cycles cost = cost_ - cost_before;
      strata =
          std::max(variation == Variation::sizes ? least_strata : 1, cost > 0 ? budget / cost : 1);
      // Caches must see enough traffic to forget what they would have forgotten.
      strata = std::max(strata,
                        ceil_div(2 * cache_bytes_, std::max<Count>(1, traffic_ - traffic_before)));
      strata = std::min(rest, strata + ((rest - strata) & 1));
    }
    for (Count stratum = 0, first = 1; stratum < strata; ++stratum) {
      const Count pairs = (rest - strata) / 2;
      const Count size = 1 + 2 * (pairs / strata + (stratum < pairs % strata ? 1 : 0));
      run_turn(first + size / 2, size);
      first += size;
    }
  }

  enum class Variation { addresses, sizes, control };

  /// What changes from one turn of the loop at `at` to the next.
  [[nodiscard]] Variation variation_in(std::size_t at) const {
    std::vector<std::size_t> changing{statements_[at].subject};
    const auto changes = [&](const Expr& expr) {
      return std::ranges::any_of(changing,
                                 [&](std::size_t variable) { return expr.uses(variable); });
    };
    Variation variation = Variation::addresses;
    for (std::size_t i = at + 1; i < statements_[at].partner; ++i) {
      const Statement& statement = statements_[i];
      for (std::size_t index = 0; index < statement.values.size(); ++index) {
        if (!changes(statement.values[index])) continue;
        if (statement.verb == Verb::let) {
          changing.push_back(statement.subject);
        } else if (statement.verb != Verb::run) {
          return Variation::control;
        } else if (trace_.kernels[statement.subject].parameters[index].is_size) {
          variation = Variation::sizes;
        }
      }
    }
    return variation;
  }

  void launch(const Statement& statement, Count weight) {
    Launch launch{&trace_.kernels[statement.subject], {}, &trace_.source};
    std::vector<Count> identity{statement.subject};
    for (std::size_t i = 0; i < statement.values.size(); ++i) {
      launch.arguments.push_back(value(statement, i));
      if (launch.kernel->parameters[i].is_size) identity.push_back(launch.arguments.back());
    }
    // With a cache, a launch depends on what the ones before it left there.
    const bool may_reuse = is_fast_ && cache_bytes_ == 0;
    const Cycles period = runner_.memory_period();
    const auto known = histories_.find(identity);
    if (known != histories_.end() && known->second.cycles >= reusable_total * period) {
      History& history = known->second;
      record(history.runs[history.reuses++ % history.runs.size()], weight, false);
      return;
    }
    const Tally tally = may_reuse ? sample_launch(machine_, runner_, launch) : runner_.run(launch);
    record(tally, weight, true);
    const Cycles cycles = tally.cycles.total();
    if (may_reuse && cycles >= reusable_each * period) {
      History& history = histories_[identity];
      history.runs.push_back(tally);
      history.cycles += cycles;
    }
    if (!may_reuse || cycles < reusable_total * period) cost_ += cycles;
    traffic_ += tally.counter(machine_, Role::scratchpad, "load_bytes");
  }

  void record(const Tally& tally, Count weight, bool was_simulated) {
    result_.tallies[op_].add(tally, weight, was_simulated);
    done_cycles_ += real(tally.cycles.total()) * real(weight);
    if (options_.on_progress) report_progress(0);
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
  KernelRunner runner_;
  bool is_fast_;
  Count cache_bytes_;

  std::vector<Count> variables_;
  std::size_t op_ = 0;
  std::map<std::vector<Count>, History> histories_;
  /// The simulated cycles that another turn would cost again, and the bytes loaded.
  Cycles cost_ = 0;
  Count traffic_ = 0;
  double done_cycles_ = 0;
  TraceRun result_;
};

}  // namespace

TraceRun run_trace(const Machine& machine, const Trace& trace, const RunOptions& options,
                   double at_least_s) {
  return TraceRunner(machine, trace, options, at_least_s).run();
}

}  // namespace xsim
