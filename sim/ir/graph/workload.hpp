#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/base/result.hpp"
#include "sim/ir/graph/image_window.hpp"
#include "sim/ir/graph/tiling.hpp"
#include "sim/machine/component/vector_shape.hpp"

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
  /// Of experts: it moves by `per_choice` times a seeded number below `choices`, drawn anew for
  /// each layer and step.
  Count choices = 1;
  Count per_choice = 0;
  Count seed = 0;

  static constexpr Count seeds_per_step = 1'000'003;

  [[nodiscard]] Tensor offset(Count bytes) const {
    Tensor moved = *this;
    moved.base += bytes;
    return moved;
  }
  [[nodiscard]] Count address(Count layer, Count step) const {
    const auto choice =
        static_cast<Count>(scramble(seed + layer + step * seeds_per_step) % choices);
    return base + layer * per_layer + step * per_step + choice * per_choice;
  }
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
  /// Of a convolution: the input is an image for each of `batch` groups, and a row is a window.
  std::optional<ImageWindow> window{};
  Sparsity sparsity{};
  /// If not 0, only this many of the batch's rows hold a token, as when experts' shares are padded.
  Count useful_rows = 0;
  /// Each group of a convolution has its own row of biases, where a batch shares one.
  bool has_group_biases = false;

  [[nodiscard]] Count rows() const {
    return useful_rows > 0 ? useful_rows : product(batch, shape.m);
  }
  /// The room of `kept` sparse weights and their indices, in values.
  [[nodiscard]] Count weight_width(Count kept, Dtype dtype) const {
    return kept + ceil_div(kept * sparsity.index_bits(), 8 * info(dtype).block_bytes);
  }

  [[nodiscard]] Count weight_bytes(Dtype dtype) const {
    return tile_bytes(dtype, product(batch, shape.n),
                      weight_width(sparsity.kept_of(shape.k), dtype));
  }

  /// Columns of sums that make one of the output.
  [[nodiscard]] Count column_grain() const { return epilogue == VectorFunction::swiglu ? 2 : 1; }
  [[nodiscard]] Count outputs(Count cols) const { return cols / column_grain(); }
  [[nodiscard]] Count addend_rows(Count rows) const {
    return epilogue == VectorFunction::add ? rows : epilogue == VectorFunction::bias ? 1 : 0;
  }
  [[nodiscard]] Count all_addend_rows() const {
    return has_group_biases ? batch : addend_rows(rows());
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
  /// If not 0, a query sees only this many keys, up to its own.
  Count window = 0;
  /// Of a value and of the output, if that is not `head_dim`.
  Count value_dim = 0;
  /// A value is the start of its key, as in a latent cache.
  bool values_in_keys = false;

  [[nodiscard]] Count value_width() const { return value_dim > 0 ? value_dim : head_dim; }
  /// A cache that is full overwrites its oldest keys.
  [[nodiscard]] Count keys_at(Count step) const {
    return std::min(kv_len + step * kv_growth, kv_capacity);
  }

  [[nodiscard]] Count most_keys() const { return kv_growth > 0 ? kv_capacity : kv_len; }
  /// Under a mask, every part must hold keys that the first query sees.
  [[nodiscard]] bool can_split_keys(Count parts) const {
    return parts == 1 || (window == 0 && kv_len / parts >= (causal ? q_len : 1));
  }

  /// Of so many keys and their values, for all sequences and heads.
  [[nodiscard]] Count cache_bytes(Dtype dtype, Count keys) const;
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
  /// 1 if there are only keys.
  Count caches = 2;
};

/// Converts a dense matrix to the activations' dtype. Tensors: the source, and the copy.
struct ConversionTask {
  Count rows = 1;
  Count cols = 1;
  Dtype from = Dtype::bf16;
  bool has_row_blocks = false;
};

/// `function` takes in each tap of a window, channel by channel. Tensors: the images and the
/// output.
struct PoolTask {
  ImageWindow window;
  VectorFunction function = VectorFunction::maximum;
};

/// An exchange among chips that all do the same. Tensors: the source and the result.
struct CollectiveTask {
  enum class Kind { all_reduce, all_gather, send };
  static constexpr std::array<std::string_view, 3> names{"all_reduce", "all_gather", "send"};

  Kind kind = Kind::all_reduce;
  /// Of the result, on each chip.
  Count values = 1;
  Count chips = 2;

  [[nodiscard]] std::string name() const {
    return std::string(names.at(static_cast<std::size_t>(kind)));
  }
  /// The result is cut into this many parts, of `part()` values.
  [[nodiscard]] Count parts() const { return kind == Kind::send ? 1 : chips; }
  [[nodiscard]] Count part() const { return ceil_div(values, parts()); }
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
  /// For each matrix: its place among the tensors, and its bytes.
  [[nodiscard]] std::array<std::pair<std::size_t, Count>, 4> weight_bytes(Dtype dtype) const;
};

struct Task {
  std::variant<MatmulTask, AttentionTask, RowTask, EmbeddingTask, KvAppendTask, LayerTask,
               ConversionTask, PoolTask, CollectiveTask>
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
  /// Where it runs in a pipeline of chips: some layers on each, on the first, on the last, or once
  /// between each two.
  enum class Place { spread, first, last, between };

  std::vector<Op> ops;
  Count layers = 1;
  Place place = Place::spread;
  /// Of a list of `ops`: the stages that must have ended before it starts.
  std::vector<std::size_t> after{};
};

/// Stages that run `steps` times in a row: a prefill, or all of the decoding.
struct Phase {
  std::vector<Stage> stages;
  Count steps = 1;
  std::string name{};
};

/// A workload is what one chip runs for one micro-batch. The other chips do the like.
struct Parallelism {
  Count tensor = 1;
  Count pipeline = 1;
  Count micro_batches = 1;
  /// The share of the layers on the stage that has most.
  double fullest_stage = 1;

  [[nodiscard]] Count chips() const { return tensor * pipeline; }
  [[nodiscard]] Count copies() const { return tensor * micro_batches; }
};

struct LlmFacts : LlmSizes {
  Count batch = 1;
  Count output_tokens = 1;
  /// Of the layers.
  Precision precision{};
  /// Of the weights of the embedding and the output head.
  Dtype head_dtype = Dtype::bf16;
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
  Parallelism parallelism{};
  /// Ops that do not wait for each other may run at once, on different units.
  bool overlaps = false;
  /// Where the user asked for that; an ONNX graph overlaps unasked.
  std::optional<Location> overlap_key{};
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};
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
  Count link_bytes = 0;
  /// The part of `macs` whose weights are known to be zero.
  Count skipped_macs = 0;

  [[nodiscard]] Count flops() const { return checked_add(product(macs, 2), vector_flops); }
  [[nodiscard]] Count bytes() const { return checked_add(read_bytes, write_bytes); }
  void add(const Work& other, Count times = 1);
};

struct WeightMatrix {
  Tensor tensor;
  Count bytes = 0;
};

/// What one run of `op` multiplies by.
std::vector<WeightMatrix> weights_of(const Op& op);
/// The work of one run of `op`, at one step of its phase.
Work work_of(const Op& op, Count step);
/// Its kind, shape and dtypes, as text: tasks that share this can share a tiling.
std::string signature_of(const Task& task, const Op& op);

}  // namespace xsim
