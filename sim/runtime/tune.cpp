#include "sim/runtime/tune.hpp"

#include <algorithm>

#include "sim/compile/harness.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/runtime/simulator.hpp"

namespace xsim {

TuneResult tune(const Machine& machine, Workload workload, Count candidates, Fidelity fidelity) {
  TuneResult result{machine.name, workload.name, {}};
  Simulator simulator(machine);
  add_harness_tasks(machine.stack.harness, workload);
  for_each_task(workload, [&](const Op& op, const Task& task) {
    const std::string signature = tiling_key(machine, task, op);
    if (std::ranges::find(result.tasks, signature, &TunedTask::signature) != result.tasks.end())
      return;
    TunedTask& tuned = result.tasks.emplace_back(TunedTask{op.name, signature, {}});
    const Tiling usual = search_tiling(machine, workload, op, task);
    std::vector<Candidate> ranked = rank_tilings(machine, op, task, candidates);
    const auto is_usual = [&](const Candidate& candidate) {
      return candidate.tiling.keys == usual.keys;
    };
    if (std::ranges::none_of(ranked, is_usual)) ranked.push_back({usual});
    for (const Candidate& candidate : ranked) {
      const OpResult run =
          simulator.run(alone(workload, op, task, candidate.tiling), {fidelity}).ops.front();
      tuned.candidates.push_back(
          {candidate.tiling, is_usual(candidate), run.figures, run.occupancy});
    }
    std::ranges::stable_sort(tuned.candidates, {}, [](const TunedCandidate& each) {
      return std::pair(each.figures.time_s, !each.is_default);
    });
  });
  return result;
}

}  // namespace xsim
