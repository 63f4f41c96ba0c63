#include "sim/runtime/tune.hpp"

#include <algorithm>
#include <set>

#include "sim/compile/harness.hpp"
#include "sim/compile/mapper.hpp"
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

/// The mapper's best `count`, and the default if it is not among them.
std::vector<TunedCandidate> candidates_for(const Machine& machine, const TaskOfOp& of,
                                           const Tiling& by_default, Count count) {
  std::vector<TunedCandidate> candidates;
  for (const Candidate& ranked : rank_tilings(machine, *of.op, *of.task, count))
    candidates.push_back({ranked.tiling, ranked.tiling.keys == by_default.keys, {}, {}});
  if (std::ranges::none_of(candidates, &TunedCandidate::is_default))
    candidates.push_back({by_default, true, {}, {}});
  return candidates;
}

}  // namespace

TuneResult tune(const Machine& machine, Workload workload, Count candidates, Fidelity fidelity,
                const Workers& workers) {
  add_harness_tasks(machine.stack.harness, workload);
  TuneResult result{machine.name, workload.name, {}};
  std::vector<TaskOfOp> tasks;
  std::set<std::string> signatures;
  for_each_task(workload, [&](const Op& op, const Task& task) {
    const std::string signature = tiling_key(machine, task, op);
    if (!signatures.insert(signature).second) return;
    tasks.push_back({&op, &task});
    result.tasks.push_back({op.name, signature, {}});
  });
  const std::vector<Tiling> defaults = TilingMemo().search(machine, workload, tasks, workers);
  std::vector<std::pair<TaskOfOp, TunedCandidate*>> trials;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    result.tasks[i].candidates = candidates_for(machine, tasks[i], defaults[i], candidates);
    for (TunedCandidate& candidate : result.tasks[i].candidates)
      trials.emplace_back(tasks[i], &candidate);
  }
  const std::vector<TrialResult> outcomes = job_values(workers, trials.size(), [&](std::size_t i) {
    const auto& [of, candidate] = trials[i];
    const OpResult run =
        simulate(machine, alone(workload, *of.op, *of.task, candidate->tiling), {fidelity})
            .ops.front();
    return TrialResult{run.figures, run.occupancy};
  });
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].second->figures = outcomes[i].figures;
    trials[i].second->occupancy = outcomes[i].occupancy;
  }
  for (TunedTask& task : result.tasks) {
    std::ranges::stable_sort(task.candidates, {}, [](const TunedCandidate& each) {
      return std::pair(each.figures.time_s, !each.is_default);
    });
  }
  return result;
}

}  // namespace xsim
