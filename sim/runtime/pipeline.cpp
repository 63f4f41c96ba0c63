#include "sim/runtime/pipeline.hpp"

#include <cmath>

namespace xsim {
namespace {

void copy_work(Figures& figures, const Parallelism& split, Count batch) {
  for (Count Figures::*field : {&Figures::macs, &Figures::flops, &Figures::bytes,
                                &Figures::dram_read_bytes, &Figures::dram_write_bytes})
    figures.*field = product(figures.*field, split.copies());
  // The sequences that fill up the last micro-batch are no useful work.
  const Count padded = round_up(batch, split.micro_batches);
  for (Count Figures::*field : {&Figures::macs, &Figures::flops})
    figures.*field = scaled(figures.*field, batch, padded);
  figures.compute_roof_s *= real(batch) / real(padded);
  figures.energy_j *= real(split.copies());
  // A stage without a micro-batch idles.
  for (double Figures::*field :
       {&Figures::compute_roof_s, &Figures::dram_peak_s, &Figures::memory_roof_s})
    figures.*field *= real(split.micro_batches) / real(split.pipeline);
}

/// A prefill ends when its last micro-batch has left the last stage. In decoding, each micro-batch
/// goes round as fast as it can, unless the slowest stage cannot serve all of them in that time.
double wait_of(const std::array<double, 4>& by_place, const Parallelism& split, bool is_prefill) {
  const auto [spread, first, last, between] = by_place;
  const double slowest =
      spread * split.fullest_stage + std::max(first, last) + between / real(split.pipeline - 1);
  if (is_prefill) return real(split.micro_batches - 1) * slowest;
  return std::max(0.0, real(split.micro_batches) * slowest - (spread + first + last + between));
}

}  // namespace

void spread_over_chips(const Machine& machine, const Workload& workload, RunResult& result) {
  const Parallelism& split = workload.parallelism;
  result.chips = split.chips();
  auto op = result.ops.begin();
  for (const Phase& phase : workload.phases) {
    std::array<double, 4> by_place{};
    double margin_s = 0;
    for (const Stage& stage : phase.stages) {
      for (const auto end = op + std::ssize(stage.ops); op != end; ++op) {
        by_place.at(static_cast<std::size_t>(stage.place)) += op->figures.time_s - op->overlapped_s;
        margin_s += op->figures.margin_s;
        copy_work(op->figures, split, workload.llm ? workload.llm->batch : 1);
      }
    }
    if (split.micro_batches == 1) continue;
    Figures wait{.cycles = {}, .bottleneck = Bottleneck::link};
    if (result.fidelity != Fidelity::roofline)
      wait.cycles[Cause::link] = std::llround(
          wait_of(by_place, split, &phase == &workload.phases.front()) * machine.clock.hertz());
    wait.time_s = machine.clock.seconds(wait.cycles.total());
    wait.margin_s = wait.time_s * share(margin_s, std::reduce(by_place.begin(), by_place.end()));
    OpResult waiting{phase.name + ".pipeline_wait", "wait", phase.steps, {}, wait};
    waiting.limited_by = machine.require(Role::link).name;
    waiting.phase = std::prev(op)->phase;
    op = std::next(result.ops.insert(op, std::move(waiting)));
  }
}

}  // namespace xsim
