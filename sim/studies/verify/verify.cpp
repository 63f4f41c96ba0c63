#include "sim/studies/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/compile/backends/backends.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/ops/common/reference.hpp"
#include "sim/studies/verify/executor.hpp"
#include "sim/studies/verify/op_runs.hpp"

namespace xsim {

namespace {

/// Nothing is rounded to its dtype, so only the order of the additions differs.
constexpr double tolerance = 1e-9;

struct PlacedOp {
  const Op* op;
  Count layers;
};

double windowed_values(const Op& op) {
  double values = 0;
  for (const Task& task : op.tasks) values += task.shape.traits(op.precision).windowed_values;
  return values;
}

/// The cost of verifying an op, in equivalent multiply-accumulates. Reads count too; reads through
/// a view and writes (which take memory) count more.
Count effort_of(const Op& op, const Work& work) {
  const double written = real(work.write_bytes) + real(op.internal_bytes);
  return std::max(
      work.macs,
      static_cast<Count>(std::min(
          0x1p62, std::max({4 * real(work.bytes()), 256 * written, 256 * windowed_values(op)}))));
}

bool has_reference(const Op& op) {
  return std::ranges::all_of(op.tasks, [&](const Task& task) {
    return task.shape.has_reference() && task.shape.traits(op.precision).is_verifiable;
  });
}

bool has_known_macs(const Op& op) {
  return std::ranges::all_of(
      op.tasks, [&](const Task& task) { return task.shape.traits(op.precision).has_exact_macs; });
}

OpVerdict check(const Machine& machine, const OpRun& run, const PlacedOp& placed, Count workspace,
                Count max_macs) {
  const Op& op = *placed.op;
  const Count step = run.ordinal / placed.layers;
  const Work work = work_of(op, step);
  OpVerdict verdict;
  if (!has_reference(op) || effort_of(op, work) > max_macs) {
    verdict.reason = !has_reference(op)
                         ? "without a reference result, as sparse weights and exchanges are"
                         : fmt::format("too large; it needs --max-macs {}", effort_of(op, work));
    verdict.status = OpVerdict::Status::skipped;
    return verdict;
  }
  ValueMemory expected(workspace);
  run_reference(machine, backend_of(machine), op, run.ordinal % placed.layers, step, expected);
  try {
    ValueMemory memory(workspace);
    Count macs = 0;
    for (const Launch& launch : run.launches) macs += execute(launch, memory);
    const ValueMemory::Difference difference = memory.compare_with(expected, tolerance);
    verdict.values = difference.values;
    verdict.worst_error = difference.worst;
    if (difference.wrong > 0) {
      throw Fault(fmt::format("{} of {} values are wrong; {}", difference.wrong, difference.values,
                              difference.first));
    }
    if (has_known_macs(op) && macs != work.macs)
      throw Fault(fmt::format("it does {} multiply-accumulates, and needs {}", macs, work.macs));
  } catch (const Fault& fault) {
    verdict.status = OpVerdict::Status::failed;
    verdict.reason = fault.what();
  }
  return verdict;
}

}  // namespace

void OpVerdict::add(const OpVerdict& run) {
  using enum OpVerdict::Status;
  runs += run.status == skipped ? 0 : 1;
  values += run.values;
  worst_error = std::max(worst_error, run.worst_error);
  if (status == failed || run.status == ok) return;
  status = run.status;
  reason = run.reason;
}

std::vector<OpVerdict> verify(const Machine& machine, const Workload& workload, const Trace& trace,
                              const VerifyOptions& options) {
  std::vector<PlacedOp> ops;
  std::vector<OpVerdict> verdicts;
  for (const Phase& phase : workload.phases) {
    for (const Stage& stage : phase.stages) {
      for (const Op& op : stage.ops) {
        ops.push_back({&op, stage.layers});
        verdicts.push_back({op.name, op.kind});
      }
    }
  }
  std::vector<OpRun> runs = op_runs_in(trace);
  // Each op is checked on seeded operands, so it needs no preload.
  std::erase_if(runs, [&](const OpRun& run) { return run.op >= ops.size(); });
  const std::vector<OpVerdict> checked =
      job_values(options.workers, runs.size(), [&](std::size_t i) {
        return check(machine, runs[i], ops.at(runs[i].op), workload.memory_bytes, options.max_macs);
      });
  for (std::size_t i = 0; i < runs.size(); ++i) verdicts[runs[i].op].add(checked[i]);
  for (OpVerdict& verdict : verdicts) {
    if (verdict.runs > 0 || verdict.status != OpVerdict::Status::ok) continue;
    verdict.status = OpVerdict::Status::failed;
    verdict.reason = "the trace never runs it";
  }
  return verdicts;
}

}  // namespace xsim
