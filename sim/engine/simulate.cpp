#include "sim/engine/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/config/arithmetic_path.hpp"
#include "sim/core/text.hpp"
#include "sim/engine/tile_search.hpp"
#include "sim/engine/totals.hpp"
#include "sim/engine/trace_runner.hpp"
#include "sim/mapping/mapper.hpp"

namespace xsim {
namespace {

/// An op's work and roofline over all of its runs, and the figures that these alone give.
OpResult bound(const Machine& machine, const Op& op, Count layers, Count steps, bool is_cold) {
  OpResult result{op.name, op.kind, product(layers, steps), "", {}};
  Figures& figures = result.figures;
  const bool grows = work_of(op, 0).bytes() != work_of(op, steps - 1).bytes();
  for (Count step = 0; step < (grows ? steps : 1); ++step) {
    const Work work = work_of(op, step);
    const Count times = grows ? layers : result.count;
    const Roof roof = roof_of(machine, work, op.precision, is_cold);
    add_work(figures, work, roof, times);
    figures.dram_read_bytes += std::llround(roof.memory_reads) * times;
    figures.dram_write_bytes += std::llround(roof.memory_writes) * times;
  }
  const auto cycles_in = [&](double time_s) {
    const double cycles = std::ceil(time_s * machine.clock.hertz() * (1 - 1e-12));
    if (cycles >= real(never)) throw_too_large();
    return static_cast<Cycles>(cycles);
  };
  figures.time_s = figures.roofline_time_s;
  figures.cycles[Cause::busy] = cycles_in(figures.compute_roof_s);
  figures.cycles[Cause::memory] = cycles_in(figures.time_s) - figures.cycles[Cause::busy];
  figures.dram_peak_s =
      std::min(figures.time_s,
               real(figures.dram_read_bytes + figures.dram_write_bytes) / machine.peak_bandwidth());
  figures.bottleneck =
      figures.compute_roof_s < figures.time_s ? Bottleneck::memory : Bottleneck::compute;
  return result;
}

void run_ops(const Machine& machine, const Workload& workload, const RunOptions& options,
             RunResult& result) {
  double at_least_s = 0;
  for (const OpResult& op : result.ops) at_least_s += op.figures.roofline_time_s;
  Workload tiled = workload;
  const SavedTilings* saved = options.tilings;
  if (choose_tilings(machine, tiled, saved != nullptr ? &saved->tilings : nullptr) == 0 &&
      saved != nullptr) {
    result.warnings.emplace_back(
        "the saved tilings are for other shapes or dtypes, so none was used");
  } else if (saved != nullptr && !saved->machine.empty() && saved->machine != machine.name) {
    result.warnings.push_back("the saved tilings were tuned for " + quote(saved->machine));
  }
  MappedWorkload mapped = map_workload(machine, tiled);
  const TraceRun run = run_trace(machine, mapped.trace, options, at_least_s);
  Tally whole;
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    run.tallies[i].fill_in(result.ops[i].figures, machine);
    result.ops[i].tiling = std::move(mapped.tilings[i]);
    result.ops[i].occupancy = mapped.occupancies[i];
    whole.add(run.tallies[i]);
  }
  result.components = whole.components(machine);
}

LlmResult llm_result(const Workload& workload, const LlmFacts& facts, const RunResult& result,
                     bool fits) {
  std::size_t prefill_ops = 0;
  for (const Stage& stage : workload.phases.front().stages) prefill_ops += stage.ops.size();
  LlmResult llm{facts.parameters, facts.kv_bytes_per_token, workload.memory_bytes, fits, 0, {}, 0};
  for (std::size_t i = 0; i < prefill_ops; ++i) llm.ttft_s += result.ops[i].figures.time_s;
  if (facts.output_tokens > 1) {
    llm.tpot_s = (result.total.time_s - llm.ttft_s) / real(facts.output_tokens - 1);
  }
  llm.tokens_per_s = real(facts.batch) * real(facts.output_tokens) / result.total.time_s;
  return llm;
}

}  // namespace

RunResult simulate(const Machine& machine, const Workload& workload, const RunOptions& options) {
  RunResult result;
  static_cast<void>(machine.require(Role::vector_unit));
  result.machine = machine.name;
  result.workload = workload.name;
  result.fidelity = options.fidelity;
  for (const Phase& phase : workload.phases) {
    for (const Stage& stage : phase.stages) {
      for (const Op& op : stage.ops) {
        result.ops.push_back(located(op.where, op.name, [&] {
          return bound(machine, op, stage.layers, phase.steps,
                       !workload.llm && stage.layers == 1 && !machine.stack.warm_caches);
        }));
        const std::string note = result.ops.back().figures.macs > 0
                                     ? fallback_note(machine, op.precision.activations)
                                     : "";
        if (!note.empty() && std::ranges::count(result.notes, note) == 0)
          result.notes.push_back(note);
      }
    }
  }
  located({workload.source}, "", [&] {
    if (options.fidelity != Fidelity::roofline) run_ops(machine, workload, options, result);
    add_up_ops(result);
  });
  const auto arrays = [](const Core& core) { return std::ssize(core.arrays); };
  const Count most_arrays = arrays(std::ranges::max(machine.cores, {}, arrays));
  if (std::ranges::any_of(machine.cores, [&](const Core& core) {
        return arrays(core) > 0 && arrays(core) < most_arrays;
      })) {
    result.warnings.emplace_back(
        "some cores have more arrays than others; all get equal shares, so the extra ones gain "
        "little");
  }
  const bool fits = workload.memory_bytes <= machine.memory_capacity();
  if (!fits) {
    result.warnings.push_back(
        fmt::format("the workload needs {} and the memory holds {}; it is timed as if it fitted",
                    format_bytes(workload.memory_bytes), format_bytes(machine.memory_capacity())));
  }
  if (workload.llm) result.llm = llm_result(workload, *workload.llm, result, fits);
  return result;
}

}  // namespace xsim
