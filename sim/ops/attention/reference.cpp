#include "sim/ops/common/reference.hpp"
#include "sim/ops/attention/attention.hpp"

namespace xsim {
namespace {

Count visible_keys(const AttentionTask& task, Count length, Count token) {
  return task.causal ? length - task.q_len + task.lookahead + token + 1 : length;
}

/// The keys in the cache at a step, which it finds by adding them one step at a time.
Count cached_keys(const AttentionTask& task, Count step) {
  Count keys = task.kv_len;
  for (Count i = 0; i < step; ++i) {
    keys += task.kv_growth;
    if (keys > task.kv_capacity) keys = task.restarts ? keys - task.kv_capacity : task.kv_capacity;
  }
  return keys;
}

/// Where a chunk's queries and the keys of one KV head start. The reference counts these rows
/// itself, so that a wrong offset in the kernel shows.
struct ChunkPlace {
  /// Of the batch.
  Count entry = 0;
  Count query = 0;
  Count key = 0;
  Count kv_head = 0;
  /// In sparse attention, the keys that its query picks from.
  Count candidates = 0;
};

std::vector<ChunkPlace> chunk_places(const AttentionTask& task) {
  std::vector<ChunkPlace> places;
  Count first_query = 0;
  Count first_key = 0;
  for (Count entry = 0; entry < task.batch; entry += task.chunks) {
    for (Count head = 0; head < task.kv_heads; ++head, first_key += task.kv_capacity) {
      ChunkPlace place{entry, first_query, first_key, head, task.picked_from};
      for (; place.entry < entry + task.chunks; ++place.entry, place.query += task.q_len) {
        places.push_back(place);
        if (task.picked_from > 0) {
          ++place.candidates;
        } else {
          place.key += task.kv_len;
        }
      }
    }
    first_query += task.sequence_tokens > 0 ? task.sequence_tokens : task.chunks * task.q_len;
  }
  return places;
}

/// The rows of the keys or the values that a chunk attends to.
ValueMatrix cached_rows(const AttentionTask& task, const StoredRows& rows, const ChunkPlace& place,
                        Count step) {
  if (place.candidates == 0) return rows.get(place.key, cached_keys(task, step));
  ValueMatrix picked;
  for (Count pick = 0; pick < task.kv_len; ++pick) {
    const std::uint64_t draw = scramble((step * task.batch + place.entry) * task.kv_len + pick);
    const Count from = pick * place.candidates / task.kv_len;
    const Count gap = (pick + 1) * place.candidates / task.kv_len - from;
    picked.push_back(rows.get(place.key + from + static_cast<Count>(draw % gap)));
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
  const Count length = cached_keys(task, run.step);
  const Count d = task.head_dim;
  const Count dv = task.value_width();
  const Count group = task.heads / task.kv_heads;
  const Dtype kv = run.op->precision.kv;
  if (!task.fused || run.op->strategy == Strategy::matmuls) return attend_as_matmuls(task, run);
  for (const ChunkPlace& place : chunk_places(task)) {
    const ValueMatrix keys = cached_rows(task, run.tensor(1, kv, d), place, run.step);
    const ValueMatrix values = cached_rows(
        task, run.tensor(2, kv, task.values_in_keys ? d : dv).columns(0, dv), place, run.step);
    for (Count member = 0; member < group; ++member) {
      const Count column = (place.kv_head * group + member) * d;
      const StoredRows queries = run.tensor(0, task.query_pitch).columns(column, d);
      const StoredRows output = run.tensor(3, task.heads * dv).columns(column / d * dv, dv);
      std::optional<double> sink;
      if (task.has_sinks) sink = run.tensor(4, 1).get(column / d).front();
      for (Count token = 0; token < task.q_len; ++token) {
        const Count row = place.query + token;
        output.set(row, attend(queries.get(row), keys, values, visible_keys(task, length, token),
                               task.window, sink));
      }
    }
  }
}

}  // namespace xsim
