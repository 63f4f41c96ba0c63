#include "sim/ops/attention/attention.hpp"

#include <fmt/format.h>

#include "sim/ops/attention/parts.hpp"

namespace xsim {
namespace {

struct AttentionKeys {
  AttentionTask task;
  Count chunk = 0;
  Count top_k = 0;
};

void add_attention(const AttentionTask& task, OpBuilder& builder) {
  std::map<std::size_t, TensorRef> given;
  if (task.values_in_keys)
    given[1] = given[2] = builder.allocate(operands_of(task, builder.precision()).at(1));
  builder.add(task, given);
}

/// Each part has tensors of its own.
void add_attention_parts(const AttentionKeys& keys, OpBuilder& builder) {
  const AttentionTask& whole = keys.task;
  if (!whole.causal && whole.q_len > 1)
    throw ValueError("chunk and top_k count up to a query's own key; set causal: true");
  for (AttentionPart part :
       keys.chunk > 0 ? chunked_parts(whole, keys.chunk) : sparse_parts(whole, keys.top_k)) {
    part.task.sequence_tokens = 0;
    if (part.task.picked_from == 0)
      part.task.kv_capacity = product(part.task.chunks, part.task.kv_len);
    add_attention(part.task, builder);
  }
}

void build_attention(AttentionKeys keys, OpBuilder& builder) {
  AttentionTask& task = keys.task;
  if (std::ranges::count(std::array{task.window, keys.chunk, keys.top_k}, 0) < 2)
    throw ValueError("give only one of window, chunk and top_k");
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
  if (task.values_in_keys && (task.value_width() > task.head_dim || !task.fused))
    throw ValueError("latent needs fused attention, and a value_dim of at most head_dim");
  if (keys.chunk > 0 || keys.top_k > 0) return add_attention_parts(keys, builder);
  add_attention(task, builder);
}

OpKind attention_kind() {
  using Keys = AttentionTask;
  const auto of_task =
      Schema<Keys>()
          .optional("batch", &Keys::batch, dimension(), "1", "Sequences.")
          .required("heads", &Keys::heads, dimension(), "Query heads.")
          .derived("kv_heads", &Keys::kv_heads, dimension(), "heads", "Key and value heads.")
          .required("head_dim", &Keys::head_dim, dimension(), "Values in a head.")
          .derived("value_dim", &Keys::value_dim, dimension(), "head_dim",
                   "The same for the values and the output.")
          .optional("latent", &Keys::values_in_keys, accepts::flag(), "false",
                    "A value is the start of its key, as in the cache of latent attention.")
          .required("q_len", &Keys::q_len, dimension(), "New tokens of each sequence.")
          .required("kv_len", &Keys::kv_len, dimension(), "Keys, the new tokens' included.")
          .optional("causal", &Keys::causal, accepts::flag(), "false",
                    "A query sees only the keys up to its own.")
          .derived("window", &Keys::window, dimension(), "none",
                   "A query sees only this many keys, up to its own.")
          .optional(
              "fused", &Keys::fused, accepts::flag(), "true",
              "One flash kernel; or else two matmuls and a softmax, with the scores in memory.")
          .optional("sinks", &Keys::has_sinks, accepts::flag(), "false",
                    "Each head has a logit that joins its softmax and has no value.");
  return make_kind(
      "attention", "Attention over a KV cache, multi-head or grouped.",
      Schema<AttentionKeys>()
          .include(&AttentionKeys::task, of_task)
          .derived("chunk", &AttentionKeys::chunk, dimension(), "none",
                   "Tokens form chunks of this many, and a query sees only the keys of its own.")
          .derived("top_k", &AttentionKeys::top_k, dimension(), "none",
                   "A query gathers this many of the keys that it sees, as an indexer picks them."),
      build_attention, {Strategy::dots, Strategy::matmuls}, false, attention_harness());
}

const RegisteredOp attention_op{attention_kind};

Work ragged_work(const AttentionTask& task, const Precision& precision) {
  Work work;
  AttentionTask one = task;
  one.batch = 1;
  one.kv_lens = one.q_lens = {};
  for (Count entry = 0; entry < task.batch; ++entry) {
    one.kv_len = task.kv_lens.rows_of(entry).evaluate({});
    if (!task.q_lens.empty()) one.q_len = task.q_lens.rows_of(entry).evaluate({});
    work.add(work_of(one, precision, 0));
  }
  return work;
}

}  // namespace

std::vector<TaskOperand> operands_of(const AttentionTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const auto cache = [&](std::string_view name, Count width) {
    return TaskOperand{name,
                       {task.sequences(), task.kv_heads, task.kv_capacity, width},
                       precision.kv,
                       read,
                       Content::kv_cache};
  };
  std::vector<TaskOperand> operands{
      {"queries", {task.batch, task.q_len, task.heads, task.head_dim}, precision.activations},
      cache("keys", task.head_dim),
      cache("values", task.value_width()),
      {"output",
       {task.batch, task.q_len, task.heads, task.value_width()},
       precision.activations,
       write}};
  if (task.has_sinks) operands.push_back({"sinks", {task.heads}, precision.activations});
  return operands;
}

Work work_of(const AttentionTask& task, const Precision& precision, Count step) {
  if (!task.kv_lens.empty()) return ragged_work(task, precision);
  const Count keys = task.keys_at(step);
  const Count rows = product(task.batch, task.q_len, task.heads);
  const Count cache = task.cache_bytes(precision.kv, keys);
  return {product(task.batch, task.heads, task.head_dim + task.value_width(), task.pairs(keys)), 0,
          checked_add(tile_bytes(precision.activations, rows, task.head_dim), cache),
          tile_bytes(precision.activations, rows, task.value_width())};
}

TaskTraits traits_of(const AttentionTask& task, const Precision& precision) {
  // Under a mask the iterations differ, and the kernels also multiply what it then hides.
  const bool is_masked = task.causal && task.q_len > 1;
  const Count old_keys = std::max<Count>(0, task.kv_len - task.q_len);
  return {.tokens = product(task.batch, task.q_len),
          .persistent_bytes = tile_bytes(
              precision.kv, product(2, task.batch, task.kv_heads, old_keys), task.head_dim),
          .has_uneven_iterations = is_masked,
          .has_exact_macs = !is_masked};
}

std::string signature_of(const AttentionTask& task) {
  std::string variant = task.lookahead > 0 ? fmt::format(" lookahead={}", task.lookahead) : "";
  if (task.has_sinks) variant += " sinks";
  if (task.has_position_bias) variant += " biased";
  if (!task.kv_lens.empty()) variant += fmt::format(" keys={}", task.kv_lens.tiles(1));
  if (task.restarts) variant += " restarting";
  if (task.picked_from > 0) variant += " sparse";
  return fmt::format("attention batch={} heads={}/{} head_dim={} q_len={} kv_len={}{}{}{}{}{}{}{}",
                     task.batch, task.heads, task.kv_heads, task.head_dim, task.q_len, task.kv_len,
                     task.kv_growth > 0 ? fmt::format("..{}", task.kv_capacity) : "",
                     task.causal ? " causal" : "", task.fused ? "" : " unfused",
                     task.window > 0 ? fmt::format(" window={}", task.window) : "",
                     task.value_dim > 0 ? fmt::format(" value_dim={}", task.value_dim) : "",
                     task.values_in_keys ? " latent" : "", variant);
}

void skip_to_middle_step(AttentionTask& task) {
  if (task.kv_growth > 0 && !task.restarts) task.kv_len = (task.kv_len + task.kv_capacity) / 2;
}

}  // namespace xsim
