#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Reads its inputs one after another, and fills its outputs with their values in the same order,
/// as a concatenation or a split does. Values for which the outputs have no room are only read.
/// Tensors: the outputs, then the inputs.
struct RepackTask {
  /// The values of each tensor. The inputs have at least as many as the outputs.
  std::vector<Count> outputs;
  std::vector<Count> inputs;
};

std::vector<TaskOperand> operands_of(const RepackTask& task, const Precision& precision);
Work work_of(const RepackTask& task, const Precision& precision, Count step);
std::string signature_of(const RepackTask& task);
Mapping map_task(const RepackTask& task, const TaskContext& context);
void compute_reference(const RepackTask& task, const ReferenceContext& run);

}  // namespace xsim
