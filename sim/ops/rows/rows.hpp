#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// A vector function over rows. Tensors: one for each operand, the result first.
struct RowTask {
  VectorFunction function = VectorFunction::add;
  Count rows = 1;
  Count cols = 1;
  /// Values from one row to the next.
  Count input_pitch = 1;
  Count output_pitch = 1;
};

inline RowTask dense_rows(VectorFunction function, Count rows, Count cols) {
  return {function, rows, cols, cols, cols};
}

std::vector<TaskOperand> operands_of(const RowTask& task, const Precision& precision);
Work work_of(const RowTask& task, const Precision& precision, Count step);
std::string signature_of(const RowTask& task);
TaskTraits traits_of(const RowTask& task, const Precision& precision);
Mapping map_task(const RowTask& task, const TaskContext& context);
void compute_reference(const RowTask& task, const ReferenceContext& run);
/// A softmax over the scores of one head after another, each of `queries` rows under a causal mask.
Mapping map_masked_rows(const RowTask& task, Count queries, const TaskContext& context);

}  // namespace xsim
