#include "sim/ops/selective_scan/selective_scan.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/common/recurrence.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

OpKind selective_scan_kind() {
  using Keys = SelectiveScanTask;
  return make_kind(
      "selective_scan", "Mamba-1's scan, with its skip connection and its gate.",
      Schema<Keys>()
          .optional("batch", &Keys::sequences, dimension(), "1", "Sequences.")
          .required("tokens", &Keys::tokens, dimension(), "New tokens of each sequence.")
          .required("channels", &Keys::channels, dimension(), "Values of a token.")
          .optional("state_size", &Keys::state_size, accepts::count(1, 256), "16",
                    "Values of the state for each channel."),
      [](Keys task, OpBuilder& builder) {
        task.gate_pitch = task.channels;
        task.coefficient_pitch = 2 * task.state_size;
        builder.add(task);
      });
}

const RegisteredOp selective_scan_op{selective_scan_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const SelectiveScanTask& task, const Precision& precision) {
  const Dtype dtype = precision.activations;
  const std::vector tokens{task.sequences, task.tokens, task.channels};
  return {{"output", tokens, dtype, TaskOperand::Access::write},
          {"input", tokens, dtype},
          {"steps", tokens, dtype},
          {"coefficients", {task.sequences, task.tokens, 2 * task.state_size}, dtype},
          {"gate", tokens, dtype},
          {"parameters", {task.state_size + 2, task.channels}, dtype},
          state_operand({task.sequences, task.state_size, task.channels}, precision)};
}

Work work_of(const SelectiveScanTask& task, const Precision& precision, Count /*step*/) {
  using enum VectorFunction;
  const Count values = product(task.sequences, task.tokens, task.channels);
  // Each value of the state decays, takes in a product, and is read out.
  Work work{.macs = product(values, 2 * task.state_size),
            .vector_flops = product(values, task.state_size * (info(decay).flops_per_element + 1) +
                                                3 + info(softplus).flops_per_element +
                                                info(swiglu).flops_per_element)};
  for (const TaskOperand& operand : operands_of(task, precision)) work.add(operand.traffic());
  return work;
}

TaskTraits traits_of(const SelectiveScanTask& task, const Precision& /*precision*/) {
  // The scan of a prompt has other products than the recurrence.
  return {.tokens = product(task.sequences, task.tokens), .has_exact_macs = task.tokens <= 1};
}

std::string signature_of(const SelectiveScanTask& task) {
  return fmt::format("selective_scan batch={} tokens={} channels={} state_size={} pitch={}/{}",
                     task.sequences, task.tokens, task.channels, task.state_size, task.gate_pitch,
                     task.coefficient_pitch);
}

void compute_reference(const SelectiveScanTask& task, const ReferenceContext& run) {
  const Count size = task.state_size;
  const ValueMatrix parameters = run.tensor(5, task.channels).get(0, size + 2);
  const StoredRows states = run.tensor(6, run.op->precision.kv, task.channels);
  for (Count sequence = 0; sequence < task.sequences; ++sequence) {
    ValueMatrix state = states.get(sequence * size, size);
    for (Count row = sequence * task.tokens; row < (sequence + 1) * task.tokens; ++row) {
      const Values x = run.tensor(1, task.channels).get(row);
      const Values dt = run.tensor(2, task.channels).get(row);
      const Values b_and_c = run.tensor(3, task.coefficient_pitch).columns(0, 2 * size).get(row);
      const Values z = run.tensor(4, task.gate_pitch).columns(0, task.channels).get(row);
      Values y(task.channels);
      for (Count i = 0; i < task.channels; ++i) {
        const double step = apply(VectorFunction::softplus, dt[i] + parameters[size + 1][i]);
        y[i] = parameters[size][i] * x[i];
        for (Count n = 0; n < size; ++n) {
          state[n][i] *= std::exp(-step * std::abs(parameters[n][i]));
          state[n][i] += step * x[i] * b_and_c[n];
          y[i] += b_and_c[size + n] * state[n][i];
        }
      }
      run.tensor(0, task.channels).set(row, each_value(VectorFunction::swiglu, z, y));
    }
    for (Count n = 0; n < size; ++n) states.set(sequence * size + n, state[n]);
  }
}

}  // namespace xsim
