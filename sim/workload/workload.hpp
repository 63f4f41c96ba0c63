#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/vector_shape.hpp"
#include "sim/workload/tiling.hpp"

namespace xsim {

struct Precision {
  Dtype activations = Dtype::bf16;
  Dtype weights = Dtype::bf16;
  Dtype kv = Dtype::bf16;
};

/// Where a tensor starts, and how far it moves with each layer and each step.
struct Tensor {
  Count base = 0;
  Count per_layer = 0;
  Count per_step = 0;

  [[nodiscard]] Tensor offset(Count bytes) const { return {base + bytes, per_layer, per_step}; }
};

/// Tensors: input [batch][m][k], weights [batch][n][k], output [batch][m][n], and what an
/// epilogue adds.
struct MatmulTask {
  MatmulShape shape;
  Count batch = 1;
  /// Applied before the result leaves the core. For swiglu, the weights' rows alternate between
  /// gate and up.
  std::optional<VectorFunction> epilogue{};
  /// Of the output and the addend, if it is not the activations'.
  std::optional<Dtype> output_dtype{};

  /// Columns of sums that make one of the output.
  [[nodiscard]] Count column_grain() const { return epilogue == VectorFunction::swiglu ? 2 : 1; }
  [[nodiscard]] Count outputs(Count cols) const { return cols / column_grain(); }
  [[nodiscard]] Count addend_rows(Count rows) const {
    return epilogue == VectorFunction::add ? rows : epilogue == VectorFunction::bias ? 1 : 0;
  }
};

/// Tensors: queries [batch][q_len][heads][head_dim], keys and values
/// [batch][kv_heads][kv_capacity][head_dim], output as the queries but dense.
struct AttentionTask {
  Count batch = 1;
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 1;
  Count q_len = 1;
  /// At the first step. It grows by `kv_growth` with each.
  Count kv_len = 1;
  Count kv_growth = 0;
  Count kv_capacity = 1;
  /// Values from one token's queries to the next one's.
  Count query_pitch = 1;
  bool causal = false;
  bool fused = true;

  [[nodiscard]] Count most_keys() const { return kv_growth > 0 ? kv_capacity : kv_len; }
  /// Under a mask, every part must hold keys that the first query sees.
  [[nodiscard]] bool can_split_keys(Count parts) const {
    return parts == 1 || kv_len / parts >= (causal ? q_len : 1);
  }

  /// Query-key pairs of one head that the mask lets through.
  [[nodiscard]] Count pairs(Count keys) const;
};

/// A vector function over rows. Tensors: one for each operand, the result first.
struct RowTask {
  VectorFunction function = VectorFunction::add;
  Count rows = 1;
  Count cols = 1;
  /// Values from one row to the next.
  Count input_pitch = 1;
  Count output_pitch = 1;
};

/// Tensors: table [vocabulary][hidden], output [tokens][hidden].
struct EmbeddingTask {
  Count tokens = 1;
  Count vocabulary = 1;
  Count hidden = 1;
};

/// Copies new keys and values into the cache. Tensors: the source
/// [batch][tokens][2][kv_heads][head_dim], and the caches' first new keys and values.
struct KvAppendTask {
  Count batch = 1;
  Count tokens = 1;
  Count kv_heads = 1;
  Count head_dim = 1;
  Count source_pitch = 1;
  Count kv_capacity = 1;
};

/// Converts a dense matrix to the activations' dtype. Tensors: the source, and the copy.
struct ConversionTask {
  Count rows = 1;
  Count cols = 1;
  Dtype from = Dtype::bf16;
};

/// A whole layer of a decode step. Tensors: the residual; then the gains, QKV weights, keys, values
/// and output weights of attention; then the gains, gate and up, and down weights of the FFN.
struct LayerTask {
  AttentionTask attention;
  Count hidden = 1;
  Count intermediate = 1;

  [[nodiscard]] Count weight_values() const {
    return product(hidden,
                   attention.query_pitch + attention.heads * attention.head_dim + 3 * intermediate);
  }
};

struct Task {
  std::variant<MatmulTask, AttentionTask, RowTask, EmbeddingTask, KvAppendTask, LayerTask,
               ConversionTask>
      shape;
  std::vector<Tensor> tensors;
  /// What is pinned of the mapper's choices.
  Tiling tiling{};
};

/// How software may run an op. `inline_lanes` and `library` are ways of a matmul, `dots` and
/// `matmuls` of attention.
enum class Strategy { automatic, inline_lanes, library, dots, matmuls };
constexpr std::array<std::string_view, 5> strategy_names{"auto", "inline", "library", "dots",
                                                         "matmuls"};

/// One line of the report: tasks that run in order.
struct Op {
  std::string name;
  std::string kind;
  Precision precision;
  std::vector<Task> tasks;
  /// Bytes that only pass between its tasks, and so are not compulsory.
  Count internal_bytes = 0;
  Location where;
  /// Bytes that two of its tasks read, which are compulsory once.
  Count shared_bytes = 0;
  /// The most cores that it may use; 0 for as many as pay.
  Count threads = 0;
  Strategy strategy = Strategy::automatic;
  /// Of an op in a list of `ops`: its kind's own keys, and its budget, as written.
  std::optional<Node> keys{};
  std::optional<Node> expect{};
  /// What runs before it, untimed, to leave the caches as a timing loop does.
  std::vector<Task> warmup{};
};

/// Ops that run `layers` times in a row.
struct Stage {
  std::vector<Op> ops;
  Count layers = 1;
};

/// Stages that run `steps` times in a row: a prefill, or all of the decoding.
struct Phase {
  std::vector<Stage> stages;
  Count steps = 1;
};

struct LlmFacts {
  Count parameters = 0;
  Count kv_bytes_per_token = 0;
  Count batch = 1;
  Count output_tokens = 1;
};

struct Workload {
  std::string name;
  /// The file that errors name.
  std::string source;
  /// Of an LLM: the prefill, then the decoding if there is any.
  std::vector<Phase> phases;
  Count memory_bytes = 0;
  std::optional<LlmFacts> llm;
  /// The budget of the whole, as written.
  std::optional<Node> expect;
};

/// Places tensors one after another in memory.
class Allocator {
 public:
  /// Room for `layers` tensors of `bytes` each.
  Tensor allocate(Count bytes, Count layers = 1);
  [[nodiscard]] Count used() const { return used_; }

 private:
  Count used_ = 0;
};

/// Useful arithmetic and compulsory traffic.
struct Work {
  Count macs = 0;
  Count vector_flops = 0;
  Count read_bytes = 0;
  Count write_bytes = 0;

  [[nodiscard]] Count flops() const { return checked_add(product(macs, 2), vector_flops); }
  [[nodiscard]] Count bytes() const { return checked_add(read_bytes, write_bytes); }
  void add(const Work& other, Count times = 1);
};

/// The work of one run of `op`, at one step of its phase.
Work work_of(const Op& op, Count step);
/// Its kind, shape and dtypes, as text: tasks that share this can share a tiling.
std::string signature_of(const Task& task, const Op& op);

}  // namespace xsim
