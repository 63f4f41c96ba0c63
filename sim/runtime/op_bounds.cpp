#include "sim/runtime/op_bounds.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <set>

#include "sim/base/text.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/ops/matmul/operands.hpp"
#include "sim/runtime/roofline.hpp"
#include "sim/runtime/step_bound.hpp"
#include "sim/runtime/step_reuse.hpp"
#include "sim/runtime/totals.hpp"

namespace xsim {
namespace {

/// An op's bound over all its runs. `residency_at(work, step, times)` is that of `times` equal
/// runs.
template <class ResidencyAt>
OpResult bound(const Machine& machine, const Op& op, Count layers, Count steps,
               ResidencyAt residency_at) {
  OpResult result{op.name, op.kind, product(layers, steps), {}, {}};
  for (const Task& task : op.tasks) {
    auto& stores = result.placement.emplace_back();
    for (const TaskOperand& operand : task.shape.operands(op.precision))
      stores.emplace_back(operand.name, machine.store(task.tensors.at(stores.size()).store).name);
  }
  Figures& figures = result.figures;
  double link_s = 0;
  const Component* slowest_level = &machine.main_memory();
  const auto add = [&](const Work& work, const Roof& roof, Count times) {
    add_work(figures, work, roof, times);
    figures.energy_j += min_energy(machine, work, op.precision, roof) * real(times);
    slowest_level = roof.slowest_level;
    link_s += roof.link_s * real(times);
    figures.dram_read_bytes += std::llround(roof.memory_reads) * times;
    figures.dram_write_bytes += std::llround(roof.memory_writes) * times;
  };
  for (const Preload& preload : op.preloads) add({}, roof_of(machine, preload), 1);
  // Chunked attention may end where it began.
  const auto differs = [&](Count step) {
    return work_of(op, 0).bytes() != work_of(op, step).bytes();
  };
  const bool grows = steps > 1 && (differs(1) || differs(steps - 1));
  for (Count step = 0, alike = 0; step < steps; step += alike) {
    // The first step finds other things in the caches than the rest.
    alike = grows || (step == 0 && machine.cache_capacity() > 0) ? 1 : steps - step;
    const Work work = work_of(op, step);
    const Count times = layers * alike;
    add(work, roof_of(machine, op, step, residency_at(work, step, times)), times);
  }
  figures.time_s = figures.roofline_time_s;
  figures.cycles[Cause::busy] = min_cycles_in(machine, figures.compute_roof_s);
  const bool waits_for_link = link_s >= figures.time_s;
  figures.cycles[waits_for_link ? Cause::link : Cause::memory] =
      min_cycles_in(machine, figures.time_s) - figures.cycles[Cause::busy];
  figures.dram_peak_s = std::min(figures.time_s, figures.memory_roof_s);
  figures.bottleneck = waits_for_link                            ? Bottleneck::link
                       : figures.compute_roof_s < figures.time_s ? Bottleneck::memory
                                                                 : Bottleneck::compute;
  const ArithmeticPath path = path_for(machine, op.precision.matmul_input());
  result.limited_by = (waits_for_link                             ? machine.require(Role::link)
                       : figures.bottleneck == Bottleneck::memory ? *slowest_level
                       : figures.macs > 0                         ? unit_on(machine, path)
                                          : machine.require(Role::vector_unit))
                          .name;
  return result;
}

/// The op as the machine runs it: dense, if the arrays cannot skip its zeros.
Op as_run(const Machine& machine, Op op, RunResult& result) {
  for (Task& task : op.tasks) {
    auto* matmul = task.shape.as<MatmulTask>();
    if (matmul == nullptr || matmul->sparsity.is_dense() ||
        runs_sparse(machine, backend_of(machine), op, *matmul))
      continue;
    add_once(
        result.notes,
        fmt::format(
            "the machine does not skip the zeros of {} weights here, so they run as dense ones",
            matmul->sparsity.text()));
    matmul->sparsity = {};
  }
  return op;
}

/// Whether the op's matmuls run on the units that `path_for` selects.
bool takes_usual_path(const Machine& machine, const Op& op) {
  if (op.strategy == Strategy::inline_lanes || op.strategy == Strategy::dots) return false;
  return std::ranges::none_of(op.tasks, [&](const Task& task) {
    const auto* matmul = task.shape.as<MatmulTask>();
    return matmul != nullptr && runs_by_channel(machine, *matmul);
  });
}

/// The bytes that `op` reads of storages that earlier ops have `used`, which a cache may hold. It
/// adds its own to those.
Count inherited_bytes(const Op& op, std::set<std::size_t>& used) {
  Count bytes = 0;
  for (const Task& task : op.tasks) {
    const std::vector<TaskOperand> operands = task.shape.operands(op.precision);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (used.contains(task.tensors[i].storage))
        bytes = checked_add(bytes, operands[i].traffic().read_bytes);
    }
  }
  for (const Task& task : op.tasks) {
    for (const TensorRef& tensor : task.tensors) used.insert(tensor.storage);
  }
  return bytes;
}

void bound_phase(const Machine& machine, const Workload& workload, const Phase& phase,
                 RunResult& result) {
  std::vector<double> old_bytes;
  std::set<std::size_t> used;
  for (const Stage& stage : phase.stages) {
    const bool is_cold = stage.layers == 1 && !machine.stack.harness.warm_caches;
    for (const Op& op : stage.ops) {
      std::optional<StepReuse> reuse;
      double& own_old_bytes = old_bytes.emplace_back();
      Count inherited = 0;
      const auto residency_at = [&](const Work& work, Count step, Count times) {
        if (!reuse)
          return Residency{is_cold ? real(std::max<Count>(0, work.read_bytes - inherited)) : 0};
        const Residency residency = reuse->at(step);
        own_old_bytes += real(times) * residency.old_bytes;
        return residency;
      };
      result.ops.push_back(located(op.where, op.name, [&] {
        const Op run = as_run(machine, op, result);
        if (workload.llm) reuse.emplace(machine, workload, phase, stage, op, run);
        if (!workload.llm) inherited = inherited_bytes(op, used);
        return bound(machine, run, stage.layers, phase.steps, residency_at);
      }));
      result.ops.back().phase = static_cast<std::size_t>(&phase - workload.phases.data());
      result.ops.back().phase_name = phase.name;
      if (result.ops.back().figures.macs > 0 &&
          (takes_usual_path(machine, op) ||
           path_for(machine, op.precision.matmul_input()).on_lanes))
        add_once(result.notes, fallback_note(machine, op.precision.matmul_input()));
    }
  }
  if (result.fidelity == Fidelity::roofline && !machine.caches().empty() &&
      machine.stores.size() == 1) {
    located({workload.source}, "", [&] {
      share_caches(machine, phase.steps, old_bytes, std::span(result.ops).last(old_bytes.size()));
    });
  }
}

}  // namespace

void add_op_bounds(const Machine& machine, const Workload& workload, RunResult& result) {
  for (const Phase& phase : workload.phases) bound_phase(machine, workload, phase, result);
}

}  // namespace xsim
