#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Mamba-1's recurrence. For each token and channel, with step = softplus(dt + bias):
///
///     state[n] = exp(-step |A[n]|) state[n] + step x B[n]
///     output = (sum of C[n] state[n], plus D x) silu(z)
///
/// Tensors: output, x and dt, each [sequences][tokens][channels]; the coefficients, B and then C of
/// each token; z; the parameters A [state_size][channels], D and the bias; and the state
/// [sequences][state_size][channels].
struct SelectiveScanTask {
  Count sequences = 1;
  Count tokens = 1;
  Count channels = 1;
  Count state_size = 16;
  /// Values from one token's z, or coefficients, to the next one's.
  Count gate_pitch = 1;
  Count coefficient_pitch = 1;
};

std::vector<TaskOperand> operands_of(const SelectiveScanTask& task, const Precision& precision);
Work work_of(const SelectiveScanTask& task, const Precision& precision, Count step);
std::string signature_of(const SelectiveScanTask& task);
TaskTraits traits_of(const SelectiveScanTask& task, const Precision& precision);
Mapping map_task(const SelectiveScanTask& task, const TaskContext& context);
void compute_reference(const SelectiveScanTask& task, const ReferenceContext& run);

}  // namespace xsim
