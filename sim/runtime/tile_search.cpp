#include "sim/runtime/tile_search.hpp"

#include <algorithm>
#include <set>

#include "sim/compile/backends/backends.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/compile/varied_plans.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/runtime/roofline.hpp"
#include "sim/runtime/trace_runner.hpp"

namespace xsim {
namespace {

/// Behind caches, a run simulates at most this many tilings, and only those estimated to be this
/// near the best.
constexpr Count cached_candidates = 3;
constexpr double near_in_cached_estimate = 1.15;
/// There a rough sample is too inaccurate for a matmul this short, and `fast` is cheap.
constexpr double brief_cycles = 10'000;
/// The search stops at a tiling within this factor of the roofline.
constexpr double near_the_cached_roof = 1.12;
/// A smaller gain is within a rough sample's error, and does not overrule the estimate.
constexpr double min_cached_gain = 1.02;

/// The same without caches, where samples are more accurate.
constexpr Count usual_candidates = 6;
constexpr double near_in_estimate = 1.25;
constexpr double near_the_roof = 1.05;
/// An estimate includes handicaps, so one this near needs no sample.
constexpr double estimate_near_the_roof = 1.06;
constexpr double min_gain = 1.01;
/// Reading an operand again costs energy, so it must gain this much more.
constexpr double reread_gain = 1.025;
/// A kernel this short or small costs so little that twice as many are tried, among few ops.
constexpr double cheap_cycles = 30'000;
constexpr Count cheap_bytes = 4 * MiB;
constexpr Count few_ops = 16;
/// A model has dozens of kernels, and its long ones are well estimated. So the candidates for one
/// of them may together move only this many bytes.
constexpr Count search_bytes_in_model = 8 * MiB;

/// An estimate that is this much too low is a poor guide, so the winner's neighbours are tried too.
constexpr double misleading = 1.15;

/// The smallest sample fills all scratchpads several times, which takes seconds beyond this.
constexpr Count max_sampled_buffers = 512 * MiB;

/// Keeps only the best estimate among tilings that differ only in their depth and their schedule.
void keep_distinct(std::vector<Plan>& ranked) {
  std::set<Tiling::Keys> seen;
  std::erase_if(ranked, [&](const Plan& plan) {
    Tiling::Keys outline;
    for (std::size_t i = 0; i < plan.tiling.keys.size(); ++i) {
      const Tiling::Role role = plan.tiling.roles[i];
      if (role != Tiling::Role::tile_depth && role != Tiling::Role::schedule)
        outline.push_back(plan.tiling.keys[i]);
    }
    return !seen.insert(std::move(outline)).second;
  });
}

/// The most plans that a search without caches tries for a task that moves `bytes`.
Count max_candidates(const Workload& workload, Count bytes) {
  if (workload.llm)
    return std::min(2 * usual_candidates, search_bytes_in_model / std::max<Count>(1, bytes));
  Count ops = 0;
  for_each_op(workload, [&](const Op&) { ++ops; });
  return (ops <= few_ops ? 2 : 1) * usual_candidates;
}

/// What a search sees of a task besides its signature.
std::vector<Count> layout_of(const Workload& workload, const Op& op, const Task& task) {
  const Work work = task.shape.work(op.precision, 0);
  std::vector<Count> layout{workload.memory_bytes,
                            work.flops(),
                            work.read_bytes,
                            work.write_bytes,
                            max_candidates(workload, work.bytes()),
                            workload.llm ? 1 : 0};
  for (const TensorRef& tensor : task.tensors) layout.push_back(tensor.address(0, 0));
  for (const TaskOperand& operand : task.shape.operands(op.precision))
    layout.insert(layout.end(), operand.shape.begin(), operand.shape.end());
  return layout;
}

/// The plans that the estimate cannot tell apart, best first.
struct Shortlist {
  std::vector<Plan> plans;
  /// The cycles that are good enough.
  double floor = 0;
  bool takes_rough_samples = true;
  bool may_grow = false;
};

/// The cycles of the roofline and the launch.
double min_cycles(const Machine& machine, const Workload& workload, const TaskOfOp& of) {
  const Op single = alone(workload, of, {}).phases[0].stages[0].ops[0];
  return roof_of(machine, single, 0, {real(work_of(single, 0).read_bytes)}).time_s() *
             machine.clock.hertz() +
         real(machine.clock.cycles(machine.stack.host.launch_overhead));
}

Count buffer_bytes(const Machine& machine) {
  return machine.dma().count * machine.dma().can.capacity;
}

/// Strided rows may camp on one instance of a memory, which neither the estimate nor a rough sample
/// shows. A model has too many kernels to look closer.
bool may_camp(const Machine& machine, const Workload& workload) {
  return machine.main_memory().count > 1 && !workload.llm;
}

bool is_good_enough(const Machine& machine, double estimate, double floor) {
  // The estimate adds up the bandwidths of a memory's ports, so with several it may be far too low.
  return machine.main_memory().can.write_port == 0 && estimate <= floor;
}

Shortlist cached_shortlist(const Machine& machine, const Workload& workload, const TaskOfOp& of) {
  std::vector<Plan> ranked = best_plans(machine, *of.op, *of.task, 4 * cached_candidates);
  const double estimate = ranked.front().cycles;
  const bool is_matmul = of.task->shape.traits(of.op->precision).is_matmul;
  const bool is_brief = is_matmul && estimate < brief_cycles;
  std::erase_if(
      ranked, [&](const Plan& other) { return other.cycles > near_in_cached_estimate * estimate; });
  if (!is_brief) keep_distinct(ranked);
  ranked.resize(std::min<std::size_t>(ranked.size(), cached_candidates));
  const double floor = near_the_cached_roof * min_cycles(machine, workload, of);
  const bool is_long_matmul =
      is_matmul && estimate > backend_of(machine).well_estimated_cycles(machine);
  if (buffer_bytes(machine) > max_sampled_buffers || is_long_matmul ||
      is_good_enough(machine, estimate, floor))
    return {{ranked.front()}};
  if (is_matmul && std::ranges::all_of(ranked, splits_k)) {
    std::optional<Plan> unsplit = unsplit_plan(machine, of, ranked.front());
    if (unsplit && unsplit->cycles <= near_in_cached_estimate * estimate) {
      ranked.resize(std::min<std::size_t>(ranked.size(), cached_candidates - 1));
      ranked.push_back(*std::move(unsplit));
    }
  }
  return {std::move(ranked), floor, !is_brief};
}

Shortlist uncached_shortlist(const Machine& machine, const Workload& workload, const TaskOfOp& of) {
  const Count bytes = of.task->shape.work(of.op->precision, 0).bytes();
  const Count count = max_candidates(workload, bytes);
  if (count < 2 || std::min(bytes, buffer_bytes(machine)) > max_sampled_buffers)
    return {best_plans(machine, *of.op, *of.task, 1)};
  std::vector<Plan> plans = varied_plans(machine, of, count);
  const double estimate = plans.front().cycles;
  const bool is_cheap = estimate < cheap_cycles || bytes < cheap_bytes;
  std::erase_if(plans, [&](const Plan& other) {
    return other.cycles > (is_cheap ? 2 : near_in_estimate) * estimate;
  });
  if (!is_cheap && std::ssize(plans) > usual_candidates) plans.resize(usual_candidates);
  const double minimum = min_cycles(machine, workload, of);
  if (!may_camp(machine, workload) &&
      is_good_enough(machine, estimate, estimate_near_the_roof * minimum))
    plans.resize(1);
  // A rough sample of uneven iterations may be a third off.
  return {std::move(plans), near_the_roof * minimum,
          !of.task->shape.traits(of.op->precision).has_uneven_iterations,
          !workload.llm && count > usual_candidates};
}

Shortlist shortlist(const Machine& machine, const Workload& workload, const TaskOfOp& of) {
  return (machine.cache_capacity() > 0 ? cached_shortlist : uncached_shortlist)(machine, workload,
                                                                                of);
}

Tally simulated(const Machine& machine, const Workload& single, bool is_rough, LaunchMemo& memo) {
  Trace trace = map_workload(machine, single).trace;
  // The host's time does not depend on the tiling.
  std::erase_if(trace.main.statements,
                [](const Statement& statement) { return statement.verb == Verb::host; });
  return run_trace(machine, trace, {.is_rough = is_rough}, memo, 0).tallies.front();
}

/// Simulates the plans, and returns the index of the best. If one of its neighbours is better
/// still, that one's index follows.
std::vector<std::size_t> fastest(const Machine& machine, const Workload& workload,
                                 const TaskOfOp& of, Shortlist list) {
  const bool is_cached = machine.cache_capacity() > 0;
  struct Trial {
    std::size_t plan;
    double cycles;
    double score;
    bool is_rough;
  };
  LaunchMemo launches;
  const auto try_plan = [&](std::size_t i, bool is_rough) {
    const Tally tally = simulated(machine, alone(workload, of, list.plans[i]), is_rough, launches);
    const double cycles = real(tally.cycles.total());
    const Plan& plan = list.plans[i];
    double score = cycles;
    // Behind caches a rough sample errs as much as the estimate does, so both count.
    if (is_cached && is_rough) score = std::sqrt(cycles * plan.cycles);
    if (!is_cached && plan.reread_bytes > 0) score *= reread_gain;
    return Trial{i, cycles, score,
                 is_rough && tally.simulated_cycles + tally.host_cycles < tally.cycles.total()};
  };
  std::vector<Trial> trials;
  const auto winner = [&] {
    const Trial* best = &trials.front();
    for (const Trial& trial : trials) {
      // The estimates of one kernel and of two err differently, so only samples compare them.
      const bool is_alike =
          !is_cached || splits_k(list.plans[trial.plan]) == splits_k(list.plans[best->plan]);
      const double Trial::*measure = is_alike ? &Trial::score : &Trial::cycles;
      if ((is_cached ? min_cached_gain : min_gain) * trial.*measure < best->*measure) best = &trial;
    }
    return *best;
  };
  for (std::size_t i = 0; i < list.plans.size(); ++i) {
    trials.push_back(try_plan(i, list.takes_rough_samples));
    if (winner().score <= list.floor) break;
  }
  // The lowest of several rough samples is likely one that came out too low, so it must hold up in
  // `fast`.
  const auto confirmed = [&] {
    while (!is_cached && winner().is_rough &&
           (winner().plan != 0 || (may_camp(machine, workload) && trials.size() > 1)))
      trials[winner().plan] = try_plan(winner().plan, false);
    return winner().plan;
  };
  const std::size_t best = confirmed();
  if (!list.may_grow || trials.size() < list.plans.size() ||
      trials.front().score < misleading * list.plans.front().cycles)
    return {best};
  const std::size_t listed = trials.size();
  for (Plan& plan : neighbours(machine, of, list.plans[best], near_in_estimate)) {
    list.plans.push_back(std::move(plan));
    trials.push_back(try_plan(trials.size(), list.takes_rough_samples));
  }
  const std::size_t last = confirmed();
  return last < listed ? std::vector{best} : std::vector{best, last - listed};
}

}  // namespace

Workload alone(const Workload& workload, const TaskOfOp& of, const Plan& plan) {
  Task task = *of.task;
  task.shape.skip_to_middle();
  task.plan = plan;
  const Op& op = *of.op;
  Op single{op.name,  op.kind, op.precision, {std::move(task)}, 0,
            op.where, 0,       op.threads,   op.strategy};
  single.resident_bytes = op.resident_bytes;
  return {.name = workload.name,
          .source = workload.source,
          .phases = {{{{{single}, 1}}, 1}},
          .memory_bytes = workload.memory_bytes,
          .is_placed = true};
}

std::vector<Plan> PlanMemo::search(const Machine& machine, const Workload& workload,
                                   std::span<const TaskOfOp> tasks, const Workers& workers) {
  constexpr std::size_t max_plans = 16'384;
  if (found_.size() > max_plans) found_.clear();
  struct Contest {
    std::size_t task;
    Key key;
    Shortlist list;
  };
  std::vector<Contest> contests;
  std::vector<Plan> plans(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto& [op, task] = tasks[i];
    Key key{{machine, *op, *task}, task->pins.keys, layout_of(workload, *op, *task)};
    if (const auto known = found_.find(key); known != found_.end()) {
      plans[i] = known->second;
      ++reused_;
    } else if (Shortlist list = shortlist(machine, workload, tasks[i]); list.plans.size() == 1) {
      plans[i] = found_[std::move(key)] = list.plans.front();
    } else {
      contests.push_back({i, std::move(key), std::move(list)});
    }
  }
  const auto winners = job_values(workers, contests.size(), [&](std::size_t i) {
    return fastest(machine, workload, tasks[contests[i].task], contests[i].list);
  });
  for (std::size_t i = 0; i < contests.size(); ++i) {
    const auto& [task, key, list] = contests[i];
    const Plan& listed = list.plans[winners[i].front()];
    plans[task] = found_[key] =
        winners[i].size() == 1
            ? listed
            : neighbours(machine, tasks[task], listed, near_in_estimate)[winners[i].back()];
  }
  return plans;
}

}  // namespace xsim
