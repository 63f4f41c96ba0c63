#include "sim/runtime/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/runtime/components.hpp"
#include "sim/runtime/op_bounds.hpp"
#include "sim/runtime/overlap.hpp"
#include "sim/runtime/pipeline.hpp"
#include "sim/runtime/tile_search.hpp"
#include "sim/runtime/totals.hpp"
#include "sim/runtime/trace_runner.hpp"

namespace xsim {
namespace {

TraceRun run_ops(const Machine& machine, const Workload& workload, const RunOptions& options,
                 RunResult& result) {
  double at_least_s = 0;
  for (const OpResult& op : result.ops) at_least_s += op.figures.roofline_time_s;
  Workload tiled = workload;
  std::ranges::move(
      choose_tilings(machine, tiled, options.tilings, options.chosen_tilings, options.workers),
      std::back_inserter(result.warnings));
  MappedWorkload mapped = map_workload(machine, tiled);
  TraceRun run = run_trace(machine, mapped.trace, options, at_least_s);
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    run.tallies[i].fill_in(result.ops[i].figures, machine);
    result.ops[i].tilings = std::move(mapped.tilings[i]);
    result.ops[i].host_step_s = machine.clock.seconds(run.host_steps[i]);
    result.ops[i].occupancy = mapped.occupancies[i];
  }
  return run;
}

LlmResult llm_result(const Workload& workload, const LlmFacts& facts, const RunResult& result,
                     bool fits) {
  LlmResult llm{facts, 0, fits, 0, {}};
  llm.memory_bytes = result.chips > 1
                         ? checked_add(facts.weight_bytes + facts.activation_bytes, facts.kv_bytes)
                         : workload.memory_bytes;
  for (const OpResult& op : result.ops) {
    if (op.phase == 0) {
      llm.ttft_s += op.figures.time_s;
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
  const Count most = arrays(std::ranges::max(machine.cores, {}, arrays));
  return std::ranges::any_of(
      machine.cores, [&](const Core& core) { return arrays(core) > 0 && arrays(core) < most; });
}

}  // namespace

Count memory_per_chip(const Workload& workload) {
  return workload.llm ? workload.llm->memory_bytes_per_chip : workload.memory_bytes;
}

RunResult simulate(const Machine& machine, const Workload& workload, const RunOptions& options) {
  RunResult result;
  static_cast<void>(machine.require(Role::vector_unit));
  result.machine = machine.name;
  result.workload = workload.name;
  result.fidelity = options.fidelity;
  result.notes = workload.notes;
  result.warnings = machine.caveats;
  result.warnings.insert(result.warnings.end(), workload.warnings.begin(), workload.warnings.end());
  bound_ops(machine, workload, result);
  located({workload.source}, "", [&] {
    TraceRun run;
    if (options.fidelity != Fidelity::roofline) run = run_ops(machine, workload, options, result);
    spread_over_chips(machine, workload, result);
    add_up_ops(result);
    if (workload.overlaps) overlap_ops(machine, workload, run.tallies, result);
    Tally whole;
    for (const Tally& tally : run.tallies) whole.add(tally, workload.parallelism.copies());
    add_components(machine, whole, result);
    add_dirty_bytes(machine, run.dirty_bytes, result);
  });
  if (has_uneven_arrays(machine))
    result.warnings.emplace_back(
        "some cores have more arrays than others; all get equal shares, so the extra ones gain "
        "little");
  const bool fits = memory_per_chip(workload) <= machine.memory_capacity();
  if (!fits) {
    result.warnings.push_back(
        fmt::format("the workload needs {}{} and the memory holds {}; it is timed as if it fitted",
                    format_bytes(memory_per_chip(workload)), result.chips > 1 ? " on a chip" : "",
                    format_bytes(machine.memory_capacity())));
  }
  if (workload.llm) result.llm = llm_result(workload, *workload.llm, result, fits);
  return result;
}

}  // namespace xsim
