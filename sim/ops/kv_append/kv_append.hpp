#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Copies new keys and values into the cache. Tensors: the source
/// [batch][tokens][2][kv_heads][head_dim], and the caches' first new keys and values.
struct KvAppendTask {
  Count batch = 1;
  Count tokens = 1;
  Count kv_heads = 1;
  Count head_dim = 1;
  Count source_pitch = 1;
  Count kv_capacity = 1;
  /// 1 if there are only keys.
  Count caches = 2;
};

std::vector<TaskOperand> operands_of(const KvAppendTask& task, const Precision& precision);
Work work_of(const KvAppendTask& task, const Precision& precision, Count step);
std::string signature_of(const KvAppendTask& task);
Mapping map_task(const KvAppendTask& task, const TaskContext& context);
void compute_reference(const KvAppendTask& task, const ReferenceContext& run);

}  // namespace xsim
