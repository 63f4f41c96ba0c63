#include "sim/runtime/overlap.hpp"

#include <algorithm>

#include "sim/chip/tally.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/compile/streams.hpp"
#include "sim/ops/matmul/in_memory.hpp"
#include "sim/runtime/roofline.hpp"

namespace xsim {
namespace {

/// No schedule beats its longest chain, any kind of unit, or the memory.
double min_time(const Machine& machine, std::span<const Op* const> group,
                std::span<const OpResult> results) {
  const bool has_one_memory = !machine.has_several_tiers();
  std::map<Count, double> stream_ends;
  // By the units that compute: the vector functions, the lanes' matmuls, and the arrays.
  std::map<const Component*, double> computing;
  double memory_s = 0;
  double time_s = 0;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const StreamSlot& slot = group[i]->slot.value();
    const Figures& figures = results[i].figures;
    double& end = stream_ends[slot.stream];
    for (const Count stream : slot.awaits) end = std::max(end, stream_ends[stream]);
    end = slot.prefetches ? std::max(end + figures.compute_roof_s, figures.roofline_time_s)
                          : end + figures.roofline_time_s;
    const Precision& precision = group[i]->precision;
    const ArithmeticPath path = path_for(machine, precision.matmul_input());
    const double multiplying_s =
        2 * real(figures.macs) / peak_flops(machine, precision.matmul_input(), precision.weights);
    double& busy = computing[figures.macs == 0 ? nullptr : &unit_on(machine, path)];
    const bool may_leave_cores = std::ranges::any_of(group[i]->tasks, [&](const Task& task) {
      return can_run_in_memory(machine, *group[i], task);
    });
    if (!may_leave_cores)
      busy += figures.macs == 0 ? figures.compute_roof_s
                                : std::min(figures.compute_roof_s, multiplying_s);
    if (has_one_memory) memory_s += figures.memory_roof_s;
    time_s = std::max({time_s, end, busy, memory_s});
  }
  return time_s;
}

}  // namespace

void bound_overlap(const Machine& machine, const Workload& workload, RunResult& result) {
  std::map<const Op*, std::size_t> numbers;
  for_each_op(workload, [&](const Op& op) { numbers.emplace(&op, numbers.size()); });
  for (const std::vector<const Op*>& group : stream_groups(workload)) {
    const std::span<OpResult> ops =
        std::span(result.ops).subspan(numbers.at(group.front()), group.size());
    double sum_s = 0;
    for (const OpResult& op : ops) sum_s += op.figures.roofline_time_s;
    OpResult& last = ops.back();
    last.overlapped_roof_s = std::max(0.0, sum_s - min_time(machine, group, ops));
    if (result.fidelity == Fidelity::roofline) last.overlapped_s = last.overlapped_roof_s;
  }
}

Cycles subtract_overlap(const Machine& machine, RunResult& result) {
  Figures& total = result.total;
  for (const OpResult& op : result.ops) {
    result.overlapped_s += op.overlapped_s;
    total.roofline_time_s -= op.overlapped_roof_s;
  }
  if (result.overlapped_s == 0) return 0;
  const double time_s = result.fidelity == Fidelity::roofline ? total.roofline_time_s
                                                              : total.time_s - result.overlapped_s;
  const Cycles hidden = std::max<Cycles>(0, total.cycles.total() - min_cycles_in(machine, time_s));
  remove_cycles(total.cycles.spent, hidden);
  for (double Figures::*part : {&Figures::host_s, &Figures::simulated_s})
    total.*part *= share(time_s, total.time_s);
  // Different units and memories have worked at once.
  for (double Figures::*part : {&Figures::compute_roof_s, &Figures::memory_roof_s})
    total.*part = std::min(total.*part, total.roofline_time_s);
  total.dram_peak_s = std::min(total.dram_peak_s, time_s);
  total.time_s = time_s;
  return hidden;
}

}  // namespace xsim
