#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Scores each key that a query sees, for sparse attention: the sum over the heads of a weight
/// times relu(query . key). Tensors: queries [batch][q_len][heads][head_dim], weights
/// [batch][q_len][heads], keys [batch][kv_capacity][head_dim], scores [batch][q_len][kv_capacity].
struct IndexerTask {
  Count batch = 1;
  Count heads = 1;
  Count head_dim = 1;
  Count q_len = 1;
  /// The keys at the first step. It grows by `kv_growth` per step.
  Count kv_len = 1;
  Count kv_growth = 0;
  Count kv_capacity = 1;
};

std::vector<TaskOperand> operands_of(const IndexerTask& task, const Precision& precision);
Work work_of(const IndexerTask& task, const Precision& precision, Count step);
std::string signature_of(const IndexerTask& task);
TaskTraits traits_of(const IndexerTask& task, const Precision& precision);
Mapping map_task(const IndexerTask& task, const TaskContext& context);
void compute_reference(const IndexerTask& task, const ReferenceContext& run);
inline void skip_to_middle_step(IndexerTask& task) {
  if (task.kv_growth > 0) task.kv_len = (task.kv_len + task.kv_capacity) / 2;
}

}  // namespace xsim
