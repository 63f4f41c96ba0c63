#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// SiLU of a depthwise convolution over each token and those before it. Tensors: output
/// [sequences][tokens][channels], input, weights [taps][channels] and then the biases, and the
/// state: the last inputs, [sequences][taps - 1][channels].
struct CausalConvTask {
  Count sequences = 1;
  Count tokens = 1;
  Count channels = 1;
  Count taps = 4;
  /// Values from one token's input to the next one's.
  Count input_pitch = 1;
  bool has_bias = true;

  [[nodiscard]] Count weight_rows() const { return taps + (has_bias ? 1 : 0); }
};

std::vector<TaskOperand> operands_of(const CausalConvTask& task, const Precision& precision);
Work work_of(const CausalConvTask& task, const Precision& precision, Count step);
std::string signature_of(const CausalConvTask& task);
TaskTraits traits_of(const CausalConvTask& task, const Precision& precision);
Mapping map_task(const CausalConvTask& task, const TaskContext& context);
void compute_reference(const CausalConvTask& task, const ReferenceContext& run);

}  // namespace xsim
