#include "sim/runtime/simulator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/chip/limiter.hpp"
#include "sim/compile/arrangement.hpp"
#include "sim/compile/harness.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/compile/placement/placement.hpp"
#include "sim/runtime/components.hpp"
#include "sim/runtime/op_bounds.hpp"
#include "sim/runtime/overlap.hpp"
#include "sim/runtime/pipeline.hpp"
#include "sim/runtime/totals.hpp"
#include "sim/runtime/trace_runner.hpp"

namespace xsim {
namespace {

LlmResult llm_result(const Workload& workload, const LlmFacts& facts, const RunResult& result,
                     bool fits) {
  LlmResult llm{facts, 0, fits, 0, {}};
  llm.memory_bytes = result.chips > 1 ? checked_add(facts.weight_bytes + facts.activation_bytes,
                                                    facts.sequence_bytes())
                                      : workload.memory_bytes - facts.pruned_bytes;
  llm.memory_bytes += workload.replica_bytes * result.chips;
  llm.memory_bytes_per_chip += workload.replica_bytes;
  for (const OpResult& op : result.ops) {
    if (op.phase == 0) {
      llm.ttft_s += op.figures.time_s - op.overlapped_s;
      llm.ttft_margin_s += op.figures.margin_s;
    } else {
      llm.tpot_margin_s += share(op.figures.margin_s, real(facts.output_tokens - 1));
    }
  }
  if (facts.output_tokens > 1)
    llm.tpot_s = (result.total.time_s - llm.ttft_s) / real(facts.output_tokens - 1);
  const double tokens = real(facts.batch) * real(facts.output_tokens);
  llm.tokens_per_s = tokens / result.total.time_s;
  llm.joules_per_token = result.total.energy_j / tokens;
  return llm;
}

bool has_uneven_arrays(const Machine& machine) {
  const auto arrays = [](const Core& core) { return std::ssize(core.arrays); };
  const Count maximum = arrays(std::ranges::max(machine.cores, {}, arrays));
  return std::ranges::any_of(
      machine.cores, [&](const Core& core) { return arrays(core) > 0 && arrays(core) < maximum; });
}

/// Charges each preload to its op.
void merge_preloads(const MappedWorkload& mapped, std::vector<Tally>& tallies) {
  const std::size_t ops = mapped.tilings.size();
  for (std::size_t i = 0; i < mapped.preloading_ops.size(); ++i)
    tallies[mapped.preloading_ops[i]].add(tallies[ops + i]);
  tallies.resize(ops);
}

}  // namespace

void Simulator::throttle_phases(const Workload& tiled, const RunOptions& options,
                                std::span<Tally> tallies, RunResult& result) {
  for (std::size_t phase = 0; phase < tiled.phases.size(); ++phase) {
    const auto ops = std::ranges::equal_range(result.ops, phase, {}, &OpResult::phase);
    const auto first = ops.begin() - result.ops.begin();
    const auto run_phase = [&](const Machine& slower, const RunOptions& own, LaunchMemo& memo) {
      Workload alone = tiled;
      for (std::size_t other = 0; other < alone.phases.size(); ++other) {
        if (other != phase) alone.phases[other].steps = 0;
      }
      const MappedWorkload mapped = map_workload(machine_, alone);
      std::vector<Tally> all = run_trace(slower, mapped.trace, own, memo, 0).tallies;
      merge_preloads(mapped, all);
      return std::vector(all.begin() + first, all.begin() + first + std::ssize(ops));
    };
    const std::optional<double> hertz = governor_.throttle(
        machine_, tallies.subspan(first, ops.size()), !tiled.llm, options, run_phase, result);
    for (OpResult& op : ops) op.throttled_hz = hertz;
  }
}

std::vector<std::string> Simulator::prepare(Workload& workload, const RunOptions& options) {
  schedule_and_place(machine_, workload);
  add_harness_tasks(machine_.stack.harness, workload);
  TensorGraph graph(workload);
  std::vector<std::string> warnings =
      tile_tasks(machine_, graph, options.tilings, [&](std::span<const TaskOfOp> tasks) {
        return plans_.search(machine_, workload, tasks, options.workers);
      });
  if (options.chosen_tilings != nullptr) {
    for (const auto& [op, task] : graph.tasks())
      options.chosen_tilings->emplace(TilingKey(machine_, *op, *task).name(),
                                      task->plan.value().tiling);
  }
  add_warmups(machine_, workload);
  return warnings;
}

TraceRun Simulator::run_ops(const Workload& workload, const RunOptions& options,
                            RunResult& result) {
  double at_least_s = 0;
  for (const OpResult& op : result.ops) at_least_s += op.figures.roofline_time_s;
  Workload tiled = workload;
  std::ranges::move(prepare(tiled, options), std::back_inserter(result.warnings));
  MappedWorkload mapped = map_workload(machine_, tiled);
  TraceRun traced = run_trace(machine_, mapped.trace, options, launches_, at_least_s);
  merge_preloads(mapped, traced.tallies);
  if (machine_.throttles) throttle_phases(tiled, options, traced.tallies, result);
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    traced.tallies[i].fill_in(result.ops[i].figures, machine_);
    result.ops[i].limited_by =
        limiter_of(machine_, traced.tallies[i], result.ops[i].figures.bottleneck);
    result.ops[i].tilings = std::move(mapped.tilings[i]);
    result.ops[i].host_step_s = machine_.clock.seconds(traced.host_steps[i]);
    result.ops[i].overlapped_s = machine_.clock.seconds(traced.tallies[i].hidden_cycles);
    result.ops[i].occupancy = mapped.occupancies[i];
  }
  return traced;
}

RunResult Simulator::run(Workload workload, const RunOptions& options) {
  RunResult result;
  static_cast<void>(machine_.require(Role::vector_unit));
  schedule_and_place(machine_, workload);
  result.machine = machine_.name;
  result.workload = workload.name;
  result.fidelity = options.fidelity;
  result.notes = workload.notes;
  result.warnings = machine_.caveats;
  result.warnings.insert(result.warnings.end(), workload.warnings.begin(), workload.warnings.end());
  add_op_bounds(machine_, workload, result);
  located({workload.source}, "", [&] {
    TraceRun traced;
    if (options.fidelity != Fidelity::roofline) traced = run_ops(workload, options, result);
    bound_overlap(machine_, workload, result);
    spread_over_chips(machine_, workload, result);
    add_up_ops(result);
    const Cycles hidden = subtract_overlap(machine_, result);
    Tally whole;
    for (const Tally& tally : traced.tallies) whole.add(tally, workload.parallelism.copies());
    whole.remove_waits(machine_, product(hidden, workload.parallelism.copies()));
    add_components(machine_, whole, result);
    add_dirty_bytes(machine_, traced.dirty_bytes, result);
    if (machine_.throttles && options.fidelity == Fidelity::roofline)
      bound_throttled_energy(machine_, result);
  });
  if (has_uneven_arrays(machine_))
    result.warnings.emplace_back(
        "some cores have more arrays than others; all get equal shares, so the extra ones gain "
        "little");
  if (memory_per_chip(workload) > machine_.memory_capacity()) {
    result.warnings.push_back(
        fmt::format("the workload needs {}{} and the memory holds {}; it is timed as if it fitted",
                    format_bytes(memory_per_chip(workload)), result.chips > 1 ? " on a chip" : "",
                    format_bytes(machine_.memory_capacity())));
  }
  if (workload.llm)
    result.llm = llm_result(workload, *workload.llm, result, has_room(machine_, workload));
  return result;
}

}  // namespace xsim
