#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Tensors: queries [batch][q_len][heads][head_dim], keys and values
/// [batch][kv_heads][kv_capacity][head_dim], output as the queries but dense.
struct AttentionTask {
  Count batch = 1;
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 1;
  Count q_len = 1;
  /// The keys at the first step. It grows by `kv_growth` per step.
  Count kv_len = 1;
  Count kv_growth = 0;
  Count kv_capacity = 1;
  /// Values from one token's queries to the next one's.
  Count query_pitch = 1;
  bool causal = false;
  bool fused = true;
  /// If not 0, a query sees only this many keys, up to its own.
  Count window = 0;
  /// The width of a value and of the output, if that is not `head_dim`.
  Count value_dim = 0;
  /// A value is the start of its key, as in a latent cache.
  bool values_in_keys = false;

  [[nodiscard]] Count value_width() const { return value_dim > 0 ? value_dim : head_dim; }
  /// A cache that is full overwrites its oldest keys.
  [[nodiscard]] Count keys_at(Count step) const {
    return std::min(kv_len + step * kv_growth, kv_capacity);
  }

  [[nodiscard]] Count max_keys() const { return kv_growth > 0 ? kv_capacity : kv_len; }
  /// Under a mask, every part must hold keys that the first query sees.
  [[nodiscard]] bool can_split_keys(Count parts) const {
    return parts == 1 || (window == 0 && kv_len / parts >= (causal ? q_len : 1));
  }

  /// The bytes of `keys` keys and their values, for all sequences and heads.
  [[nodiscard]] Count cache_bytes(Dtype dtype, Count keys) const {
    const Count rows = product(batch, kv_heads, keys);
    return checked_add(tile_bytes(dtype, rows, head_dim),
                       tile_bytes(dtype, values_in_keys ? 0 : rows, value_width()));
  }
  /// Query-key pairs of one head that the mask lets through.
  [[nodiscard]] Count pairs(Count keys) const {
    // The last query would see `too_many` keys more than its window holds, and each before it one
    // less.
    const Count too_many = window > 0 ? std::max<Count>(0, keys - window) : 0;
    const Count first = std::max<Count>(0, too_many - q_len);
    const Count too_old = (product(too_many, too_many + 1) - product(first, first + 1)) / 2;
    return product(q_len, keys) - (causal ? product(q_len, q_len - 1) / 2 : 0) - too_old;
  }
};

std::vector<TaskOperand> operands_of(const AttentionTask& task, const Precision& precision);
Work work_of(const AttentionTask& task, const Precision& precision, Count step);
std::string signature_of(const AttentionTask& task);
Mapping map_task(const AttentionTask& task, const TaskContext& context);
void compute_reference(const AttentionTask& task, const ReferenceContext& run);
void skip_to_middle_step(AttentionTask& task);

}  // namespace xsim
