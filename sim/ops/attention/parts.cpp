#include "sim/ops/attention/parts.hpp"

namespace xsim {
namespace {

/// `chunks` times `queries` of each sequence, each chunk with so many `keys`.
AttentionTask part_of(AttentionTask task, Count chunks, Count queries, Count keys) {
  if (chunks * queries < task.q_len) task.sequence_tokens = task.q_len;
  task.batch = product(task.batch, chunks);
  task.chunks = chunks;
  task.q_len = queries;
  task.kv_len = keys;
  return task;
}

}  // namespace

std::vector<AttentionPart> chunked_parts(const AttentionTask& whole, Count chunk) {
  const Count past = whole.kv_len - whole.q_len;
  std::vector<AttentionPart> parts;
  for (Count token = 0; token < whole.q_len;) {
    const Count seen = (past + token) % chunk;
    const Count queries = std::min(whole.q_len - token, chunk - seen);
    const Count chunks = queries == chunk ? (whole.q_len - token) / chunk : 1;
    parts.push_back({part_of(whole, chunks, queries, seen + queries), token, past + token - seen});
    token += chunks * queries;
  }
  return parts;
}

std::vector<AttentionPart> sparse_parts(const AttentionTask& whole, Count top_k) {
  const Count past = whole.kv_len - whole.q_len;
  const Count dense = std::clamp<Count>(top_k - past, 0, whole.q_len);
  std::vector<AttentionPart> parts;
  if (dense > 0) parts.push_back({part_of(whole, 1, dense, past + dense)});
  if (dense == whole.q_len) return parts;
  AttentionTask picking = part_of(whole, whole.q_len - dense, 1, top_k);
  picking.kv_growth = 0;
  picking.picked_from = past + dense + 1;
  parts.push_back({picking, dense});
  return parts;
}

}  // namespace xsim
