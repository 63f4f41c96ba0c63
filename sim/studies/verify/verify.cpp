#include "sim/studies/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/jobs/job_values.hpp"
#include "sim/studies/verify/executor.hpp"
#include "sim/studies/verify/oracle.hpp"

namespace xsim {

template <class Archive>
void serialize(Archive& archive, OpVerdict& it) {
  archive(it.status, it.values, it.worst_error, it.reason);
}

namespace {

/// Nothing is rounded to its dtype, so only the order of the additions differs.
constexpr double tolerance = 1e-9;

struct OpRun {
  std::size_t op = 0;
  /// Among the op's runs.
  Count ordinal = 0;
  std::vector<Launch> launches;
};

/// Follows the main program through the first and the last turn of each loop.
class RunCollector {
 public:
  explicit RunCollector(const Trace& trace)
      : trace_(&trace), variables_(trace.main.variables.size()) {
    walk(0, trace.main.statements.size(), 0);
  }

  [[nodiscard]] const std::vector<OpRun>& runs() const { return runs_; }

 private:
  void walk(std::size_t begin, std::size_t end, Count ordinal) {
    for (std::size_t at = begin; at < end; ++at) {
      const Statement& statement = trace_->main.statements[at];
      std::vector<Count> values;
      values.reserve(statement.values.size());
      for (const Expr& value : statement.values) values.push_back(value.evaluate_or(0, variables_));
      if (statement.verb == Verb::loop) {
        const Count turns = turns_of(values[0], values[1], values[2]);
        for (Count turn = 0; turn < turns; turn += std::max<Count>(1, turns - 1)) {
          variables_[statement.subject] = values[0] + turn * values[2];
          walk(at + 1, statement.partner, ordinal * turns + turn);
        }
        at = statement.partner;
      } else if (statement.verb == Verb::when && values[0] == 0) {
        at = statement.partner;
      } else if (statement.verb == Verb::let) {
        variables_[statement.subject] = values[0];
      } else if (statement.verb == Verb::op || statement.verb == Verb::warmup) {
        is_timed_ = statement.verb == Verb::op;
        if (is_timed_) runs_.push_back({statement.subject, ordinal, {}});
      } else if (statement.verb == Verb::run && is_timed_) {
        runs_.back().launches.push_back(
            {&trace_->kernels[statement.subject], values, &trace_->source});
      }
    }
  }

  const Trace* trace_;
  std::vector<Count> variables_;
  std::vector<OpRun> runs_;
  bool is_timed_ = false;
};

struct PlacedOp {
  const Op* op;
  Count layers;
};

/// The values under all the windows of an op, however often they overlap.
double windowed_values(const Op& op) {
  double values = 0;
  const auto add = [&](const ImageWindow& window, Count groups) {
    values += real(groups) * real(window.outputs()) * real(window.taps()) * real(window.channels);
  };
  for (const Task& task : op.tasks) {
    if (const auto* pool = std::get_if<PoolTask>(&task.shape)) add(pool->window, 1);
    const auto* matmul = std::get_if<MatmulTask>(&task.shape);
    if (matmul != nullptr && matmul->window) add(*matmul->window, matmul->batch);
  }
  return values;
}

/// In multiply-accumulates. Reading takes time too, most of all through a view, and what is written
/// takes much room.
Count effort_of(const Op& op, const Work& work) {
  const double written = real(work.write_bytes) + real(op.internal_bytes);
  return std::max(
      work.macs,
      static_cast<Count>(std::min(
          0x1p62, std::max({4 * real(work.bytes()), 256 * written, 256 * windowed_values(op)}))));
}

/// Attention also multiplies what its mask then hides, and experts their padding.
bool has_known_macs(const Op& op) {
  return std::ranges::none_of(op.tasks, [](const Task& task) {
    if (const auto* matmul = std::get_if<MatmulTask>(&task.shape)) return matmul->useful_rows > 0;
    const auto* attention = std::get_if<AttentionTask>(&task.shape);
    return attention != nullptr && attention->causal && attention->q_len > 1;
  });
}

OpVerdict check(const Machine& machine, const OpRun& run, const PlacedOp& placed, Count workspace,
                Count most_macs) {
  const Op& op = *placed.op;
  const Count step = run.ordinal / placed.layers;
  const Work work = work_of(op, step);
  OpVerdict verdict;
  if (!has_oracle(op) || effort_of(op, work) > most_macs) {
    verdict.reason = !has_oracle(op)
                         ? "beyond what a trace can compute: sparse weights or an exchange"
                         : fmt::format("too large; it needs --max-macs {}", effort_of(op, work));
    verdict.status = OpVerdict::Status::skipped;
    return verdict;
  }
  ValueMemory expected(workspace);
  run_oracle(machine, op, run.ordinal % placed.layers, step, expected);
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

void add_run(OpVerdict& all, const OpVerdict& run) {
  using enum OpVerdict::Status;
  all.runs += run.status == skipped ? 0 : 1;
  all.values += run.values;
  all.worst_error = std::max(all.worst_error, run.worst_error);
  if (all.status == failed || run.status == ok) return;
  all.status = run.status;
  all.reason = run.reason;
}

}  // namespace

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
  const std::vector<OpRun> runs = RunCollector(trace).runs();
  const std::vector<OpVerdict> checked =
      job_values(options.workers, runs.size(), [&](std::size_t i) {
        return check(machine, runs[i], ops.at(runs[i].op), workload.memory_bytes,
                     options.most_macs);
      });
  for (std::size_t i = 0; i < runs.size(); ++i) add_run(verdicts[runs[i].op], checked[i]);
  for (OpVerdict& verdict : verdicts) {
    if (verdict.runs > 0 || verdict.status != OpVerdict::Status::ok) continue;
    verdict.status = OpVerdict::Status::failed;
    verdict.reason = "the trace never runs it";
  }
  return verdicts;
}

}  // namespace xsim
