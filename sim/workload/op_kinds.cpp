#include "sim/workload/op_kinds.hpp"

#include <fmt/core.h>

#include "sim/workload/precision.hpp"

namespace xsim {
namespace {

template <class Keys>
OpKind make_kind(std::string name, std::string summary, const Schema<Keys>& schema,
                 std::function<void(std::type_identity_t<Keys>, Op&, Allocator&)> build) {
  return {std::move(name), std::move(summary), schema.parameters(),
          [schema, build = std::move(build)](const Node& keys, Op& op, Allocator& memory) {
            build(schema.parse(keys, op.kind), op, memory);
          }};
}

Tensor activations(Count rows, Count cols, const Op& op, Allocator& memory) {
  return memory.allocate(tile_bytes(op.precision.activations, rows, cols));
}

/// Adds a matmul on `input`, and returns its output.
Tensor add_matmul(const MatmulTask& task, const Tensor& input, Op& op, Allocator& memory) {
  const auto [m, n, k] = task.shape;
  check_row_length(op.precision.weights, "k", k);
  const Tensor weights =
      memory.allocate(tile_bytes(op.precision.weights, product(task.batch, n), k));
  const Tensor output = activations(product(task.batch, m), task.outputs(n), op, memory);
  op.tasks.push_back({task, {input, weights, output}});
  return output;
}

struct MatmulKeys {
  Count m, n, k, batch;
  std::size_t epilogue;
  bool fused;
};

constexpr std::array epilogues{VectorFunction::bias, VectorFunction::add, VectorFunction::relu,
                               VectorFunction::silu, VectorFunction::gelu};

void build_matmul(MatmulKeys keys, Op& op, Allocator& memory) {
  const Count rows = product(keys.batch, keys.m);
  MatmulTask task{{keys.m, keys.n, keys.k}, keys.batch};
  const Tensor output = add_matmul(task, activations(rows, keys.k, op, memory), op, memory);
  if (keys.epilogue == 0) return;
  const VectorFunction function = epilogues.at(keys.epilogue - 1);
  task.epilogue = function;
  if (keys.fused) {
    op.tasks.back().shape = task;
  } else {
    op.tasks.push_back({RowTask{function, rows, keys.n, keys.n, keys.n}, {output, output}});
    op.internal_bytes = tile_bytes(op.precision.activations, rows, keys.n);
  }
  if (task.addend_rows(rows) > 0)
    op.tasks.back().tensors.push_back(activations(task.addend_rows(rows), keys.n, op, memory));
}

OpKind matmul() {
  std::vector<std::string> names{"none"};
  for (const VectorFunction function : epilogues) names.emplace_back(info(function).name);
  return make_kind(
      "matmul", "An m x k input times k x n weights.",
      Schema<MatmulKeys>()
          .required("m", &MatmulKeys::m, dimension(), "Rows of the input.")
          .required("n", &MatmulKeys::n, dimension(), "Columns of the output.")
          .required("k", &MatmulKeys::k, dimension(), "The length of each dot product.")
          .optional("batch", &MatmulKeys::batch, dimension(), "1",
                    "Independent products, each with weights of its own.")
          .optional("epilogue", &MatmulKeys::epilogue, accepts::word(names), "none",
                    "Applied to the product; add is a residual connection.")
          .optional("fused", &MatmulKeys::fused, accepts::flag(), "true",
                    "The epilogue runs in the matmul's kernel, not in one of its own."),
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
  task.kv_capacity = task.kv_len;
  task.query_pitch = product(task.heads, task.head_dim);
  const Count tokens = product(task.batch, task.q_len);
  const Count cache_bytes =
      tile_bytes(op.precision.kv, product(task.batch, task.kv_heads, task.kv_len), task.head_dim);
  op.tasks.push_back(
      {task,
       {activations(tokens, task.query_pitch, op, memory), memory.allocate(cache_bytes),
        memory.allocate(cache_bytes), activations(tokens, task.query_pitch, op, memory)}});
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
          .required("q_len", &Keys::q_len, dimension(), "New tokens of each sequence.")
          .required("kv_len", &Keys::kv_len, dimension(), "Keys, the new tokens' included.")
          .optional("causal", &Keys::causal, accepts::flag(), "false",
                    "A query sees only the keys up to its own.")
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
  static constexpr std::array functions{VectorFunction::add, VectorFunction::multiply,
                                        VectorFunction::relu, VectorFunction::silu,
                                        VectorFunction::gelu};
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const VectorFunction function : functions) names.emplace_back(info(function).name);
  return make_kind("elementwise", "A function of each value; add is a residual connection.",
                   row_schema().optional("function", &RowKeys::function, accepts::word(names),
                                         "add", "add and multiply take two inputs."),
                   [](RowKeys keys, Op& op, Allocator& memory) {
                     add_row_task(functions.at(keys.function), keys, op, memory);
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

Accepts<Count> dimension() { return accepts::count(1, Count{1} << 32); }

const std::vector<OpKind>& op_kinds() {
  static const std::vector<OpKind> kinds{
      matmul(),
      attention(),
      ffn(),
      row_kind("softmax", "Softmax of each row.", VectorFunction::softmax),
      row_kind("norm", "RMS norm of each row, with a gain for each column.",
               VectorFunction::rms_norm),
      row_kind("rope", "Rotary position embedding.", VectorFunction::rope),
      row_kind("swiglu", "silu(gate) * up, without the projections.", VectorFunction::swiglu),
      elementwise(),
      embedding()};
  return kinds;
}

}  // namespace xsim
