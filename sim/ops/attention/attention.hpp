#pragma once

#include "sim/compile/lowering/task_mapping.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/matmul/groups.hpp"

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
  /// Moves the causal mask, and with it the window, this many keys past a query's own.
  Count lookahead = 0;
  /// Each head has a logit that joins its softmax and has no value. They are a fifth tensor.
  bool has_sinks = false;
  /// Each score gets a bias by the distance from its query to its key.
  bool has_position_bias = false;
  /// For chunked attention: so many in a row of the batch are chunks of one sequence, whose queries
  /// and whose keys follow each other.
  Count chunks = 1;
  /// The tokens from one sequence's queries to the next one's, if it has more than this task's.
  Count sequence_tokens = 0;
  /// A cache that is full starts anew, as at the end of a chunk.
  bool restarts = false;
  /// For sparse attention: each chunk is one query, which picks `kv_len` of the keys that it sees.
  /// A sequence's first query sees this many. A trace has no values, so the picks are seeded.
  Count picked_from = 0;
  /// For a ragged batch: each sequence's own, of which `q_len` and `kv_len` are the largest. Each
  /// is empty if all have that.
  RowGroups q_lens{};
  RowGroups kv_lens{};

  [[nodiscard]] Count sequences() const { return batch / chunks; }
  /// The row of the queries and of the output at which an entry of the batch starts.
  template <class Index>
  [[nodiscard]] Index first_token_of(const Index& entry) const {
    if (chunks == 1 && sequence_tokens == 0) return entry * q_len;
    return entry / chunks * std::max(sequence_tokens, chunks * q_len) + entry % chunks * q_len;
  }
  /// The row of the keys and of the values at which they start for `entry * kv_heads + head`.
  template <class Index>
  [[nodiscard]] Index first_key_of(const Index& cache) const {
    if (chunks == 1) return cache * kv_capacity;
    const Index entry = cache / kv_heads;
    return (entry / chunks * kv_heads + cache % kv_heads) * kv_capacity +
           entry % chunks * (picked_from > 0 ? 0 : kv_len);
  }

  [[nodiscard]] Count value_width() const { return value_dim > 0 ? value_dim : head_dim; }
  /// A cache that is full overwrites its oldest keys.
  [[nodiscard]] Count keys_at(Count step) const {
    if (restarts) return (kv_len - 1 + step * kv_growth) % kv_capacity + 1;
    return std::min(kv_len + step * kv_growth, kv_capacity);
  }

  [[nodiscard]] Count max_keys() const { return kv_growth > 0 ? kv_capacity : kv_len; }
  /// A prompt of one token is still a prefill.
  [[nodiscard]] bool is_decode() const { return q_len == 1 && (max_keys() > 1 || !causal); }
  /// Under a mask, every part must hold keys that the first query sees. The parts' sum has no gaps
  /// between sequences.
  [[nodiscard]] bool can_split_keys(Count parts) const {
    if (!q_lens.empty() || (sequence_tokens > chunks * q_len && sequences() > 1)) return parts == 1;
    return parts == 1 || (window == 0 && kv_len / parts >= (causal ? q_len : 1));
  }

  /// The bytes of `keys` keys and their values, for all sequences and heads.
  [[nodiscard]] Count cache_bytes(Dtype dtype, Count keys) const {
    const Count rows = product(picked_from > 0 ? sequences() : batch, kv_heads, keys);
    return checked_add(tile_bytes(dtype, rows, head_dim),
                       tile_bytes(dtype, values_in_keys ? 0 : rows, value_width()));
  }
  /// Query-key pairs of one head that the mask lets through.
  [[nodiscard]] Count pairs(Count keys) const {
    // The last query would see `too_many` keys more than its window holds, and each before it one
    // less.
    const Count too_many = window > 0 ? std::max<Count>(0, keys + lookahead - window) : 0;
    const Count first = std::max<Count>(0, too_many - q_len);
    const Count too_old = (product(too_many, too_many + 1) - product(first, first + 1)) / 2;
    const Count masked = causal ? std::max<Count>(0, q_len - 1 - lookahead) : 0;
    return product(q_len, keys) - product(masked, masked + 1) / 2 - too_old;
  }
};

std::vector<TaskOperand> operands_of(const AttentionTask& task, const Precision& precision);
Work work_of(const AttentionTask& task, const Precision& precision, Count step);
std::string signature_of(const AttentionTask& task);
TaskTraits traits_of(const AttentionTask& task, const Precision& precision);
Mapping map_task(const AttentionTask& task, const TaskContext& context);
void compute_reference(const AttentionTask& task, const ReferenceContext& run);
void skip_to_middle_step(AttentionTask& task);
HarnessHooks attention_harness();

}  // namespace xsim
