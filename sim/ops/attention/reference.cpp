#include "sim/ops/common/reference.hpp"
#include "sim/ops/attention/attention.hpp"

namespace xsim {
namespace {

Count visible_keys(const AttentionTask& task, Count length, Count token) {
  return task.causal ? length - task.q_len + task.lookahead + token + 1 : length;
}

/// The rows of the keys or the values that a KV head of an entry of the batch attends to.
ValueMatrix cached_rows(const AttentionTask& task, const StoredRows& rows, Count cache,
                        Count step) {
  const Count first = task.first_key_of(cache);
  if (task.picked_from == 0) return rows.get(first, task.keys_at(step));
  const Count entry = cache / task.kv_heads;
  const Count seen = entry % task.chunks + task.picked_from;
  ValueMatrix picked;
  for (Count pick = 0; pick < task.kv_len; ++pick) {
    const std::uint64_t draw = scramble((step * task.batch + entry) * task.kv_len + pick);
    const Count from = pick * seen / task.kv_len;
    const Count gap = (pick + 1) * seen / task.kv_len - from;
    picked.push_back(rows.get(first + from + static_cast<Count>(draw % gap)));
  }
  return picked;
}

/// Batched matmuls want other layouts: queries and output [batch][heads][q_len]
/// [head_dim], and values [batch][kv_heads][head_dim][kv_len].
void attend_as_matmuls(const AttentionTask& task, const ReferenceContext& run) {
  const Count dv = task.value_width();
  const Count d = task.head_dim;
  const Count group = task.heads / task.kv_heads;
  for (Count cache = 0; cache < task.batch * task.kv_heads; ++cache) {
    const ValueMatrix keys =
        run.tensor(1, run.op->precision.kv, d).get(cache * task.kv_len, task.kv_len);
    const ValueMatrix across = run.tensor(2, run.op->precision.kv, task.kv_len).get(cache * dv, dv);
    ValueMatrix values(task.kv_len, Values(dv));
    for (Count key = 0; key < task.kv_len; ++key) {
      for (Count i = 0; i < dv; ++i) values[key][i] = across[i][key];
    }
    for (Count query = 0; query < task.q_len * group; ++query) {
      const Count row = cache * task.q_len * group + query;
      run.tensor(3, dv).set(row, attend(run.tensor(0, d).get(row), keys, values,
                                        visible_keys(task, task.kv_len, query % task.q_len)));
    }
  }
}

}  // namespace

void compute_reference(const AttentionTask& task, const ReferenceContext& run) {
  const Count length = task.keys_at(run.step);
  const Count d = task.head_dim;
  const Count dv = task.value_width();
  const Count group = task.heads / task.kv_heads;
  const Dtype kv = run.op->precision.kv;
  if (!task.fused || run.op->strategy == Strategy::matmuls) return attend_as_matmuls(task, run);
  for (Count cache = 0; cache < task.batch * task.kv_heads; ++cache) {
    const ValueMatrix keys = cached_rows(task, run.tensor(1, kv, d), cache, run.step);
    const ValueMatrix values = cached_rows(
        task, run.tensor(2, kv, task.values_in_keys ? d : dv).columns(0, dv), cache, run.step);
    for (Count member = 0; member < group; ++member) {
      const Count column = (cache % task.kv_heads * group + member) * d;
      const StoredRows queries = run.tensor(0, task.query_pitch).columns(column, d);
      const StoredRows output = run.tensor(3, task.heads * dv).columns(column / d * dv, dv);
      std::optional<double> sink;
      if (task.has_sinks) sink = run.tensor(4, 1).get(column / d).front();
      for (Count token = 0; token < task.q_len; ++token) {
        const Count row = task.first_token_of(cache / task.kv_heads) + token;
        output.set(row, attend(queries.get(row), keys, values, visible_keys(task, length, token),
                               task.window, sink));
      }
    }
  }
}

}  // namespace xsim
