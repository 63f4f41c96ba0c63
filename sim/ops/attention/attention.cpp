#include "sim/ops/attention/attention.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

void build_attention(AttentionTask task, OpBuilder& builder) {
  if (task.kv_heads == 0) task.kv_heads = task.heads;
  if (task.heads % task.kv_heads != 0) {
    throw ValueError(
        fmt::format("heads, {}, must be a multiple of kv_heads, {}", task.heads, task.kv_heads));
  }
  if (task.causal && task.q_len > task.kv_len) {
    throw ValueError("kv_len includes the new tokens, so it must be at least q_len");
  }
  check_row_length(builder.precision().kv, "head_dim", task.head_dim);
  if (task.window >= task.kv_len) task.window = 0;
  if (task.window > 0 && !task.causal && task.q_len > 1)
    throw ValueError("a window ends at its query's own key; set causal: true");
  // Keys that no query sees are not kept.
  if (task.window > 0) task.kv_len = std::min(task.kv_len, task.window - 1 + task.q_len);
  if (task.window == task.kv_len) task.window = 0;
  check_row_length(builder.precision().kv, "value_dim", task.value_width());
  task.kv_capacity = task.kv_len;
  task.query_pitch = product(task.heads, task.head_dim);
  builder.add(task);
}

OpKind attention_kind() {
  using Keys = AttentionTask;
  return make_kind(
      "attention", "Attention over a KV cache, multi-head or grouped.",
      Schema<Keys>()
          .optional("batch", &Keys::batch, dimension(), "1", "Sequences.")
          .required("heads", &Keys::heads, dimension(), "Query heads.")
          .derived("kv_heads", &Keys::kv_heads, dimension(), "heads", "Key and value heads.")
          .required("head_dim", &Keys::head_dim, dimension(), "Values in a head.")
          .derived("value_dim", &Keys::value_dim, dimension(), "head_dim",
                   "The same for the values and the output.")
          .required("q_len", &Keys::q_len, dimension(), "New tokens of each sequence.")
          .required("kv_len", &Keys::kv_len, dimension(), "Keys, the new tokens' included.")
          .optional("causal", &Keys::causal, accepts::flag(), "false",
                    "A query sees only the keys up to its own.")
          .derived("window", &Keys::window, dimension(), "none",
                   "A query sees only this many keys, up to its own.")
          .optional(
              "fused", &Keys::fused, accepts::flag(), "true",
              "One flash kernel; or else two matmuls and a softmax, with the scores in memory."),
      build_attention, {Strategy::dots, Strategy::matmuls});
}

const RegisteredOp attention_op{attention_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const AttentionTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const auto cache = [&](std::string_view name, Count width) {
    return TaskOperand{name,
                       {task.batch, task.kv_heads, task.kv_capacity, width},
                       precision.kv,
                       read,
                       Content::kv_cache};
  };
  return {{"queries", {task.batch, task.q_len, task.heads, task.head_dim}, precision.activations},
          cache("keys", task.head_dim),
          cache("values", task.value_width()),
          {"output",
           {task.batch, task.q_len, task.heads, task.value_width()},
           precision.activations,
           write}};
}

Work work_of(const AttentionTask& task, const Precision& precision, Count step) {
  const Count keys = task.keys_at(step);
  const Count rows = product(task.batch, task.q_len, task.heads);
  const Count cache = task.cache_bytes(precision.kv, keys);
  return {product(task.batch, task.heads, task.head_dim + task.value_width(), task.pairs(keys)), 0,
          checked_add(tile_bytes(precision.activations, rows, task.head_dim), cache),
          tile_bytes(precision.activations, rows, task.value_width())};
}

std::string signature_of(const AttentionTask& task) {
  return fmt::format("attention batch={} heads={}/{} head_dim={} q_len={} kv_len={}{}{}{}{}{}{}",
                     task.batch, task.heads, task.kv_heads, task.head_dim, task.q_len, task.kv_len,
                     task.kv_growth > 0 ? fmt::format("..{}", task.kv_capacity) : "",
                     task.causal ? " causal" : "", task.fused ? "" : " unfused",
                     task.window > 0 ? fmt::format(" window={}", task.window) : "",
                     task.value_dim > 0 ? fmt::format(" value_dim={}", task.value_dim) : "",
                     task.values_in_keys ? " latent" : "");
}

void skip_to_middle_step(AttentionTask& task) {
  if (task.kv_growth > 0) task.kv_len = (task.kv_len + task.kv_capacity) / 2;
}

}  // namespace xsim
