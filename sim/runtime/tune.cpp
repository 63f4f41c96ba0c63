#include "sim/runtime/tune.hpp"

#include <algorithm>
#include <set>

#include "sim/compile/arrangement.hpp"
#include "sim/compile/harness.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/compile/varied_plans.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/runtime/simulator.hpp"

namespace xsim {
namespace {

struct TrialResult {
  Figures figures;
  BlockOccupancy occupancy;

  template <class Archive>
  void serialize(Archive& archive) {
    static_assert(std::is_trivially_copyable_v<TrialResult>);
    archive(cereal::binary_data(this, sizeof(TrialResult)));
  }
};

/// The mapper's best `count`, or without caches as many varied ones, and the default if it is not
/// among them.
std::vector<Plan> candidates_for(const Machine& machine, const TaskOfOp& of, const Plan& by_default,
                                 Count count) {
  std::vector<Plan> plans = machine.cache_capacity() > 0
                                ? best_plans(machine, *of.op, *of.task, count)
                                : varied_plans(machine, of, count);
  const auto is_default = [&](const Plan& plan) {
    return plan.tiling.keys == by_default.tiling.keys;
  };
  if (std::ranges::none_of(plans, is_default)) plans.push_back(by_default);
  return plans;
}

}  // namespace

TuneResult tune(const Machine& machine, Workload workload, Count candidates, Fidelity fidelity,
                const Workers& workers) {
  schedule_and_place(machine, workload);
  add_harness_tasks(machine.stack.harness, workload);
  TuneResult result{machine.name, workload.name, {}};
  std::vector<TaskOfOp> tasks;
  std::set<std::string> seen;
  for (const TaskOfOp& of : TensorGraph(workload).tasks()) {
    const std::string name = TilingKey(machine, *of.op, *of.task).name();
    if (!seen.insert(name).second) continue;
    tasks.push_back(of);
    result.tasks.push_back({of.op->name, name, {}});
  }
  const std::vector<Plan> defaults = PlanMemo().search(machine, workload, tasks, workers);
  std::vector<std::pair<std::size_t, Plan>> trials;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (Plan& plan : candidates_for(machine, tasks[i], defaults[i], candidates))
      trials.emplace_back(i, std::move(plan));
  }
  const std::vector<TrialResult> outcomes = job_values(workers, trials.size(), [&](std::size_t i) {
    const auto& [task, plan] = trials[i];
    const OpResult run =
        simulate(machine, alone(workload, tasks[task], plan), {fidelity}).ops.front();
    return TrialResult{run.figures, run.occupancy};
  });
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const auto& [task, plan] = trials[i];
    result.tasks[task].candidates.push_back({plan.tiling,
                                             plan.tiling.keys == defaults[task].tiling.keys,
                                             outcomes[i].figures, outcomes[i].occupancy});
  }
  for (TunedTask& task : result.tasks) {
    std::ranges::stable_sort(task.candidates, {}, [](const TunedCandidate& each) {
      return std::pair(each.figures.time_s, !each.is_default);
    });
  }
  return result;
}

}  // namespace xsim
