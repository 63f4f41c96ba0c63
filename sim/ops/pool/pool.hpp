#pragma once

#include "sim/compile/lowering/task_mapping.hpp"
#include "sim/ir/graph/image_window.hpp"

namespace xsim {

/// `function` takes in each tap of a window, channel by channel. Tensors: the images and the
/// output.
struct PoolTask {
  ImageWindow window;
  VectorFunction function = VectorFunction::maximum;
};

std::vector<TaskOperand> operands_of(const PoolTask& task, const Precision& precision);
Work work_of(const PoolTask& task, const Precision& precision, Count step);
std::string signature_of(const PoolTask& task);
TaskTraits traits_of(const PoolTask& task, const Precision& precision);
Mapping map_task(const PoolTask& task, const TaskContext& context);
void compute_reference(const PoolTask& task, const ReferenceContext& run);

}  // namespace xsim
