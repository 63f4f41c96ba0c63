#include "sim/frontend/op_kinds.hpp"

#include <fmt/core.h>

#include "sim/frontend/image_ops.hpp"
#include "sim/frontend/precision.hpp"

namespace xsim {
namespace {

Tensor activations(Count rows, Count cols, const Op& op, Allocator& memory) {
  return memory.allocate(tile_bytes(op.precision.activations, rows, cols));
}

/// Adds a matmul on `input`, and returns its output.
Tensor add_matmul(const MatmulTask& task, const Tensor& input, Op& op, Allocator& memory) {
  const auto [m, n, k] = task.shape;
  check_row_length(op.precision.weights, "k", k);
  if (!task.sparsity.is_dense() && is_blocked(op.precision.weights))
    throw ValueError("sparsity: sparse weights cannot have a block format");
  const Tensor weights =
      memory.allocate(tile_bytes(op.precision.weights, product(task.batch, n), k));
  const Tensor output = activations(product(task.batch, m), task.outputs(n), op, memory);
  op.tasks.push_back({task, {input, weights, output}});
  return output;
}

struct MatmulKeys {
  Count m = 1, n = 1, k = 1, batch = 1;
  std::optional<VectorFunction> epilogue;
  bool fused = true;
  Sparsity sparsity;
};

void build_matmul(const MatmulKeys& keys, Op& op, Allocator& memory) {
  add_whole_matmul({.shape = {keys.m, keys.n, keys.k},
                    .batch = keys.batch,
                    .epilogue = keys.fused ? keys.epilogue : std::nullopt,
                    .sparsity = keys.sparsity},
                   op, memory);
  if (keys.epilogue && !keys.fused)
    add_separate_epilogue(*keys.epilogue, op.tasks.back().tensors[2], product(keys.batch, keys.m),
                          keys.n, op, memory);
}

OpKind matmul() {
  return make_kind(
      "matmul", "An m x k input times k x n weights.",
      Schema<MatmulKeys>()
          .required("m", &MatmulKeys::m, dimension(), "Rows of the input.")
          .required("n", &MatmulKeys::n, dimension(), "Columns of the output.")
          .required("k", &MatmulKeys::k, dimension(), "The length of each dot product.")
          .optional("batch", &MatmulKeys::batch, dimension(), "1",
                    "Independent products, each with weights of its own.")
          .optional("epilogue", &MatmulKeys::epilogue, accepts_epilogue(), "none",
                    "Applied to the product; add is a residual connection.")
          .optional("fused", &MatmulKeys::fused, accepts::flag(), "true",
                    "The epilogue runs in the matmul's kernel, not in one of its own.")
          .optional("sparsity", &MatmulKeys::sparsity, accepts_sparsity(), "1:1",
                    "At most N of each M weights along k are not zero."),
      build_matmul);
}

void build_attention(AttentionTask task, Op& op, Allocator& memory) {
  if (task.kv_heads == 0) task.kv_heads = task.heads;
  if (task.heads % task.kv_heads != 0) {
    throw ValueError(
        fmt::format("heads, {}, must be a multiple of kv_heads, {}", task.heads, task.kv_heads));
  }
  if (task.causal && task.q_len > task.kv_len) {
    throw ValueError("kv_len includes the new tokens, so it must be at least q_len");
  }
  check_row_length(op.precision.kv, "head_dim", task.head_dim);
  if (task.window >= task.kv_len) task.window = 0;
  if (task.window > 0 && !task.causal && task.q_len > 1)
    throw ValueError("a window ends at its query's own key; set causal: true");
  // Keys that no query sees are not kept.
  if (task.window > 0) task.kv_len = std::min(task.kv_len, task.window - 1 + task.q_len);
  if (task.window == task.kv_len) task.window = 0;
  check_row_length(op.precision.kv, "value_dim", task.value_width());
  task.kv_capacity = task.kv_len;
  task.query_pitch = product(task.heads, task.head_dim);
  const Count tokens = product(task.batch, task.q_len);
  const auto cache = [&](Count width) {
    return memory.allocate(
        tile_bytes(op.precision.kv, product(task.batch, task.kv_heads, task.kv_len), width));
  };
  op.tasks.push_back({task,
                      {activations(tokens, task.query_pitch, op, memory), cache(task.head_dim),
                       cache(task.value_width()),
                       activations(tokens, product(task.heads, task.value_width()), op, memory)}});
}

OpKind attention() {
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
      build_attention);
}

struct FfnKeys {
  Count m, hidden, intermediate;
  bool fused;
};

void build_ffn(FfnKeys keys, Op& op, Allocator& memory) {
  const auto [m, hidden, intermediate, fused] = keys;
  check_row_length(op.precision.weights, "hidden", hidden);
  check_row_length(op.precision.weights, "intermediate", intermediate);
  const Tensor input = activations(m, hidden, op, memory);
  op.internal_bytes = tile_bytes(op.precision.activations, m, (fused ? 1 : 3) * intermediate);
  Tensor gated;
  if (fused) {
    gated =
        add_matmul({{m, 2 * intermediate, hidden}, 1, VectorFunction::swiglu}, input, op, memory);
  } else {
    const Tensor gate = add_matmul({{m, intermediate, hidden}}, input, op, memory);
    const Tensor up = add_matmul({{m, intermediate, hidden}}, input, op, memory);
    gated = activations(m, intermediate, op, memory);
    op.tasks.push_back(
        {RowTask{VectorFunction::swiglu, m, intermediate, intermediate, intermediate},
         {gated, gate, up}});
    op.shared_bytes = tile_bytes(op.precision.activations, m, hidden);
  }
  add_matmul({{m, hidden, intermediate}}, gated, op, memory);
}

OpKind ffn() {
  return make_kind("ffn", "A SwiGLU feed-forward block: gate, up and down projections.",
                   Schema<FfnKeys>()
                       .required("m", &FfnKeys::m, dimension(), "Tokens.")
                       .required("hidden", &FfnKeys::hidden, dimension(), "Values of a token.")
                       .required("intermediate", &FfnKeys::intermediate, dimension(),
                                 "Values between the projections.")
                       .optional("fused", &FfnKeys::fused, accepts::flag(), "false",
                                 "Gate and up are one matmul, whose input is read and quantised "
                                 "once, and SwiGLU is its epilogue."),
                   build_ffn);
}

struct RowKeys {
  Count m, n;
  std::size_t function;
};

Schema<RowKeys> row_schema() {
  return Schema<RowKeys>()
      .optional("m", &RowKeys::m, dimension(), "1", "Rows.")
      .required("n", &RowKeys::n, dimension(), "Values in a row.");
}

void add_row_task(VectorFunction function, const RowKeys& keys, Op& op, Allocator& memory) {
  Task task{RowTask{function, keys.m, keys.n, keys.n, keys.n}, {}};
  for (const char extent : info(function).extent) {
    task.tensors.push_back(activations(extent == 'r' ? 1 : keys.m, keys.n, op, memory));
  }
  op.tasks.push_back(std::move(task));
}

OpKind row_kind(std::string name, std::string summary, VectorFunction function) {
  return make_kind(std::move(name), std::move(summary), row_schema(),
                   [function](RowKeys keys, Op& op, Allocator& memory) {
                     add_row_task(function, keys, op, memory);
                   });
}

OpKind elementwise() {
  using enum VectorFunction;
  static constexpr std::array functions{add, multiply, relu, silu, gelu,  divide,
                                        exp, sigmoid,  tanh, bias, scale, convert};
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const VectorFunction function : functions) names.emplace_back(info(function).name);
  return make_kind(
      "elementwise", "A function of each value; add is a residual connection.",
      row_schema().optional("function", &RowKeys::function, accepts::word(names), "add",
                            "add, multiply and divide take two inputs, and bias and scale a row "
                            "for all rows. convert only copies."),
      [](RowKeys keys, Op& op, Allocator& memory) {
        add_row_task(functions.at(keys.function), keys, op, memory);
      });
}

OpKind collective(CollectiveTask::Kind kind, std::string summary) {
  struct Keys {
    Count m, n, chips;
  };
  return make_kind(CollectiveTask{kind}.name(), std::move(summary),
                   Schema<Keys>()
                       .optional("m", &Keys::m, dimension(), "1", "Rows of the result.")
                       .required("n", &Keys::n, dimension(), "Values in a row.")
                       .required("chips", &Keys::chips, accepts::count(2, most_chips),
                                 "Those that take part. The figures are one chip's."),
                   [kind](Keys keys, Op& op, Allocator& memory) {
                     const CollectiveTask task{kind, product(keys.m, keys.n), keys.chips};
                     const Tensor values = activations(task.parts(), task.part(), op, memory);
                     op.tasks.push_back({task, {values, values}});
                   });
}

OpKind embedding() {
  return make_kind(
      "embedding", "Gathers seeded random rows of a table.",
      Schema<EmbeddingTask>()
          .required("m", &EmbeddingTask::tokens, dimension(), "Tokens.")
          .required("vocabulary", &EmbeddingTask::vocabulary, dimension(), "Rows of the table.")
          .required("hidden", &EmbeddingTask::hidden, dimension(), "Values in a row."),
      [](EmbeddingTask task, Op& op, Allocator& memory) {
        check_row_length(op.precision.weights, "hidden", task.hidden);
        op.tasks.push_back(
            {task,
             {memory.allocate(tile_bytes(op.precision.weights, task.vocabulary, task.hidden)),
              activations(task.tokens, task.hidden, op, memory)}});
      });
}

}  // namespace

Accepts<std::optional<VectorFunction>> accepts_epilogue() {
  using enum VectorFunction;
  static constexpr std::array epilogues{bias, add, relu, silu, gelu};
  std::vector<std::string> names{"none"};
  for (const VectorFunction function : epilogues) names.emplace_back(info(function).name);
  const Accepts<std::size_t> word = accepts::word(names);
  return {word.description,
          [word](const Node& node) {
            const std::size_t index = word.read(node);
            return index == 0 ? std::nullopt : std::optional(epilogues.at(index - 1));
          },
          names};
}

Accepts<Sparsity> accepts_sparsity() {
  return {"N:M", [](const Node& node) { return parse_sparsity(node.value()); }};
}

void add_whole_matmul(const MatmulTask& task, Op& op, Allocator& memory) {
  const Tensor input = task.window ? activations(product(task.batch, task.window->pixels()),
                                                 task.window->channels, op, memory)
                                   : activations(task.rows(), task.shape.k, op, memory);
  add_matmul(task, input, op, memory);
  if (const Count rows = task.all_addend_rows(); rows > 0)
    op.tasks.back().tensors.push_back(activations(rows, task.shape.n, op, memory));
}

void add_separate_epilogue(VectorFunction function, Tensor output, Count rows, Count cols, Op& op,
                           Allocator& memory) {
  op.tasks.push_back({RowTask{function, rows, cols, cols, cols}, {output, output}});
  op.internal_bytes = tile_bytes(op.precision.activations, rows, cols);
  for (const char extent : info(function).extent.substr(2))
    op.tasks.back().tensors.push_back(activations(extent == 'r' ? 1 : rows, cols, op, memory));
}

Accepts<Count> dimension() { return accepts::count(1, Count{1} << 32); }

const std::vector<OpKind>& op_kinds() {
  static const std::vector<OpKind> kinds{
      matmul(),
      attention(),
      ffn(),
      row_kind("softmax", "Softmax of each row.", VectorFunction::softmax),
      row_kind("norm", "RMS norm of each row, with a gain for each column.",
               VectorFunction::rms_norm),
      row_kind("layer_norm", "Layer norm of each row.", VectorFunction::layer_norm),
      row_kind("rope", "Rotary position embedding.", VectorFunction::rope),
      row_kind("swiglu", "silu(gate) * up, without the projections.", VectorFunction::swiglu),
      elementwise(),
      embedding(),
      conv_kind(),
      pool_kind(),
      collective(CollectiveTask::Kind::all_reduce, "Each chip gets the sum of all chips' values."),
      collective(CollectiveTask::Kind::all_gather,
                 "Each chip has a part of the values, and gets all.")};
  return kinds;
}

}  // namespace xsim
