#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Tensors: table [vocabulary][hidden], output [tokens][hidden].
struct EmbeddingTask {
  Count tokens = 1;
  Count vocabulary = 1;
  Count hidden = 1;
  /// The table holds activations, as when tokens go to their experts.
  bool of_activations = false;

  [[nodiscard]] Dtype table_dtype(const Precision& precision) const {
    return of_activations ? precision.activations : precision.weights;
  }
};

std::vector<TaskOperand> operands_of(const EmbeddingTask& task, const Precision& precision);
Work work_of(const EmbeddingTask& task, const Precision& precision, Count step);
std::string signature_of(const EmbeddingTask& task);
TaskTraits traits_of(const EmbeddingTask& task, const Precision& precision);
Mapping map_task(const EmbeddingTask& task, const TaskContext& context);
void compute_reference(const EmbeddingTask& task, const ReferenceContext& run);

}  // namespace xsim
