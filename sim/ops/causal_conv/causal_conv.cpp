#include "sim/ops/causal_conv/causal_conv.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/common/recurrence.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

OpKind causal_conv_kind() {
  using Keys = CausalConvTask;
  return make_kind(
      "causal_conv",
      "SiLU of a depthwise convolution along the tokens. Its state keeps the last inputs.",
      Schema<Keys>()
          .optional("batch", &Keys::sequences, dimension(), "1", "Sequences.")
          .required("tokens", &Keys::tokens, dimension(), "New tokens of each sequence.")
          .required("channels", &Keys::channels, dimension(), "Values of a token.")
          .optional("filter", &Keys::taps, accepts::count(2, 16), "4",
                    "The tokens that an output sees, its own included.")
          .optional("bias", &Keys::has_bias, accepts::flag(), "true", "Each channel has a bias."),
      [](Keys task, OpBuilder& builder) {
        task.input_pitch = task.channels;
        builder.add(task);
      });
}

const RegisteredOp causal_conv_op{causal_conv_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const CausalConvTask& task, const Precision& precision) {
  const std::vector tokens{task.sequences, task.tokens, task.channels};
  return {{"output", tokens, precision.activations, TaskOperand::Access::write},
          {"input", tokens, precision.activations},
          {"weights", {task.weight_rows(), task.channels}, precision.activations},
          state_operand({task.sequences, task.taps - 1, task.channels}, precision)};
}

Work work_of(const CausalConvTask& task, const Precision& precision, Count /*step*/) {
  const Count values = product(task.sequences, task.tokens, task.channels);
  Work work{.macs = product(values, task.taps),
            .vector_flops = product(
                values, info(VectorFunction::silu).flops_per_element + (task.has_bias ? 1 : 0))};
  for (const TaskOperand& operand : operands_of(task, precision)) work.add(operand.traffic());
  return work;
}

TaskTraits traits_of(const CausalConvTask& task, const Precision& /*precision*/) {
  return {.tokens = product(task.sequences, task.tokens)};
}

std::string signature_of(const CausalConvTask& task) {
  return fmt::format("causal_conv batch={} tokens={} channels={} filter={} pitch={}{}",
                     task.sequences, task.tokens, task.channels, task.taps, task.input_pitch,
                     task.has_bias ? " bias" : "");
}

void compute_reference(const CausalConvTask& task, const ReferenceContext& run) {
  const ValueMatrix weights = run.tensor(2, task.channels).get(0, task.weight_rows());
  const StoredRows input = run.tensor(1, task.input_pitch).columns(0, task.channels);
  const StoredRows state = run.tensor(3, run.op->precision.kv, task.channels);
  const Count kept = task.taps - 1;
  for (Count sequence = 0; sequence < task.sequences; ++sequence) {
    ValueMatrix seen = state.get(sequence * kept, kept);
    for (Count row = sequence * task.tokens; row < (sequence + 1) * task.tokens; ++row) {
      seen.push_back(input.get(row));
      Values sums = task.has_bias ? weights.back() : Values(task.channels);
      for (Count tap = 0; tap < task.taps; ++tap) {
        for (Count i = 0; i < task.channels; ++i) sums[i] += weights[tap][i] * seen[tap][i];
      }
      run.tensor(0, task.channels).set(row, each_value(VectorFunction::silu, sums));
      seen.erase(seen.begin());
    }
    for (Count row = 0; row < kept; ++row) state.set(sequence * kept + row, seen[row]);
  }
}

}  // namespace xsim
