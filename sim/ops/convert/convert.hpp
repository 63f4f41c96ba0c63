#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Converts a dense matrix to the activations' dtype. Tensors: the source, and the copy.
struct ConversionTask {
  Count rows = 1;
  Count cols = 1;
  Dtype from = Dtype::bf16;
  /// If not 0, a GPU gives each row a block, which loads so many values at once.
  Count row_step = 0;
};

std::vector<TaskOperand> operands_of(const ConversionTask& task, const Precision& precision);
Work work_of(const ConversionTask& task, const Precision& precision, Count step);
std::string signature_of(const ConversionTask& task);
Mapping map_task(const ConversionTask& task, const TaskContext& context);
void compute_reference(const ConversionTask& task, const ReferenceContext& run);
/// As `map_task`, but to any dtype.
Mapping map_conversion(const ConversionTask& task, Dtype to, const TaskContext& context);

}  // namespace xsim
