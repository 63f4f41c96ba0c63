#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Element-wise functions fused into one kernel, whose intermediate values stay on the core.
/// Tensors: the outputs, then the inputs.
struct PointwiseTask {
  /// An input with fewer values than the task is broadcast: each value serves a run of results.
  /// Only a `convert` may read such an input.
  struct Input {
    Count values = 1;
    Dtype dtype = Dtype::bf16;
  };
  /// Terms are numbered through the inputs, and on through the steps' results.
  struct Step {
    VectorFunction function = VectorFunction::convert;
    std::size_t left = 0;
    std::size_t right = left;
    Dtype dtype = Dtype::bf16;
  };

  Count values = 1;
  std::vector<Input> inputs{};
  std::vector<Step> steps{};
  /// The terms that are stored.
  std::vector<std::size_t> outputs{};

  [[nodiscard]] Dtype dtype_of(std::size_t term) const {
    return term < inputs.size() ? inputs[term].dtype : steps.at(term - inputs.size()).dtype;
  }
  /// Returns the new term.
  std::size_t add(const Step& step) {
    steps.push_back(step);
    return inputs.size() + steps.size() - 1;
  }
};

/// Copies `input`, and broadcasts or converts it if the result needs that.
PointwiseTask pointwise_copy(const PointwiseTask::Input& input, Count values, Dtype dtype);

std::vector<TaskOperand> operands_of(const PointwiseTask& task, const Precision& precision);
Work work_of(const PointwiseTask& task, const Precision& precision, Count step);
std::string signature_of(const PointwiseTask& task);
Mapping map_task(const PointwiseTask& task, const TaskContext& context);
void compute_reference(const PointwiseTask& task, const ReferenceContext& run);

}  // namespace xsim
