#include "sim/runtime/pipeline.hpp"

#include <cmath>

#include "sim/runtime/stage_queues.hpp"

namespace xsim {
namespace {

void copy_work(Figures& figures, const Parallelism& split, Count batch, double mean_share) {
  for (Count Figures::*field : {&Figures::macs, &Figures::flops, &Figures::bytes,
                                &Figures::dram_read_bytes, &Figures::dram_write_bytes})
    figures.*field = product(figures.*field, split.copies());
  // The sequences that fill up the last micro-batch are no useful work.
  const Count padded = round_up(batch, split.micro_batches * split.data);
  for (Count Figures::*field : {&Figures::macs, &Figures::flops}) {
    figures.*field = scaled(figures.*field, batch, padded);
    if (mean_share != 1) figures.*field = rounded(real(figures.*field) * mean_share);
  }
  figures.compute_roof_s *= mean_share * real(batch) / real(padded);
  figures.energy_j *= real(split.copies());
  // A stage without a micro-batch idles.
  for (double Figures::*field :
       {&Figures::compute_roof_s, &Figures::dram_peak_s, &Figures::memory_roof_s})
    figures.*field *= real(split.micro_batches) / real(split.pipeline);
}

void list_runs(const std::vector<LayerLoop>& loops, std::vector<std::size_t>& runs) {
  for (const LayerLoop& loop : loops) {
    for (Count iteration = 0; iteration < loop.times; ++iteration) {
      runs.insert(runs.end(), loop.stages.begin(), loop.stages.end());
      list_runs(loop.loops, runs);
    }
  }
}

/// What each chip of the pipeline needs for one micro-batch and step. `run_s` has the time of one
/// layer of each of the phase's stages. A chip's own stream also runs its send.
std::vector<double> chip_times(const Phase& phase, std::span<const double> run_s,
                               const Parallelism& split) {
  std::vector<std::size_t> runs;
  list_runs(phase.schedule(), runs);
  const Count blocks = std::ranges::count(
      runs, PipelinePlace::spread, [&](std::size_t stage) { return phase.stages[stage].place; });
  std::vector<double> times(split.pipeline);
  Count block = 0;
  Count sender = 0;
  for (const std::size_t stage : runs) {
    const PipelinePlace place = phase.stages[stage].place;
    const Count chip = place == PipelinePlace::first  ? 0
                       : place == PipelinePlace::last ? split.pipeline - 1
                       : place == PipelinePlace::between
                           ? sender++
                           : block++ * split.layers / blocks * split.pipeline / split.layers;
    times.at(chip) += run_s[stage];
  }
  return times;
}

}  // namespace

void spread_over_chips(const Machine& machine, const Workload& workload, RunResult& result) {
  const Parallelism& split = workload.parallelism;
  result.chips = split.chips();
  auto op = result.ops.begin();
  StageQueues queues(split.pipeline, split.micro_batches);
  for (const Phase& phase : workload.phases) {
    std::vector<double> run_s;
    double own_s = 0;
    double margin_s = 0;
    for (const Stage& stage : phase.stages) {
      double stage_s = 0;
      for (const Op& planned : stage.ops) {
        stage_s += op->figures.time_s - op->overlapped_s;
        margin_s += op->figures.margin_s;
        copy_work((op++)->figures, split, workload.llm ? workload.llm->batch : 1,
                  planned.mean_share);
      }
      own_s += stage_s;
      run_s.push_back(share(stage_s, real(stage.layers) * real(phase.steps)));
    }
    if (split.micro_batches == 1) continue;
    Figures wait{.cycles = {}, .bottleneck = Bottleneck::link};
    if (result.fidelity != Fidelity::roofline) {
      const double phase_s = queues.run(chip_times(phase, run_s, split), phase.steps);
      wait.cycles[Cause::link] = rounded(std::max(0.0, phase_s - own_s) * machine.clock.hertz());
    }
    wait.time_s = machine.clock.seconds(wait.cycles.total());
    wait.margin_s = wait.time_s * share(margin_s, own_s);
    OpResult waiting{phase.name + ".pipeline_wait", "wait", phase.steps, {}, wait};
    waiting.limited_by = machine.require(Role::link).name;
    waiting.phase = std::prev(op)->phase;
    waiting.phase_name = phase.name;
    op = std::next(result.ops.insert(op, std::move(waiting)));
  }
}

}  // namespace xsim
