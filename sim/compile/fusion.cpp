#include "sim/compile/fusion.hpp"

#include "sim/ops/kv_append/kv_append.hpp"
#include "sim/ops/layer/layer.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

/// Null unless the op is one task of this kind.
template <class Kind>
const Kind* sole_task(const Op& op) {
  return op.tasks.size() == 1 ? op.tasks.front().shape.as<Kind>() : nullptr;
}

bool can_be_epilogue(const Op& op, const Op& of, const TensorGraph& graph) {
  using enum VectorFunction;
  const auto* matmul = sole_task<MatmulTask>(of);
  const auto* rows = sole_task<RowTask>(op);
  if (matmul == nullptr || rows == nullptr || matmul->epilogue.value_or(bias) != bias) return false;
  const std::vector<TensorRef>& tensors = op.tasks.front().tensors;
  const bool accumulates = rows->function == add && tensors[0].storage == tensors[1].storage &&
                           tensors[2].storage == of.tasks.front().tensors[2].storage;
  // A gate and an up of different dtypes are two matmuls.
  const bool activates = (rows->function == swiglu && matmul->shape.n == 2 * rows->cols) ||
                         rows->function == gelu || rows->function == relu;
  return (accumulates || activates) &&
         std::ranges::all_of(graph.results_of(of), [&](const Tensor& result) {
           return !result.consumers.empty() &&
                  std::ranges::count(result.consumers, &op) == std::ssize(result.consumers);
         });
}

/// A kernel has only one epilogue, so this one replaces any bias.
void make_epilogue(const Task& rows, Task& matmul) {
  const VectorFunction function = rows.shape.as<RowTask>()->function;
  matmul.shape.as<MatmulTask>()->epilogue = function;
  matmul.shape.as<MatmulTask>()->has_group_biases = false;
  matmul.tensors.resize(2);
  matmul.tensors.insert(matmul.tensors.end(), function == VectorFunction::add ? 2 : 1,
                        rows.tensors[0]);
}

std::vector<Op> with_epilogues(const Stage& stage, const TensorGraph& graph) {
  std::vector<Op> ops;
  for (const Op* previous = nullptr; const Op& op : stage.ops) {
    if (previous != nullptr && can_be_epilogue(op, *previous, graph)) {
      make_epilogue(op.tasks.front(), ops.back().tasks.front());
    } else {
      ops.push_back(op);
    }
    previous = &op;
  }
  return ops;
}

bool takes_one_token(const Phase& phase) {
  const Stage& first = *std::ranges::find(phase.stages, PipelinePlace::spread, &Stage::place);
  return std::ranges::any_of(first.ops, [](const Op& op) {
    const auto* attention = sole_task<AttentionTask>(op);
    return attention != nullptr && attention->q_len == 1;
  });
}

using OpTest = bool (*)(const Op&);

template <VectorFunction function>
bool applies(const Op& op) {
  const auto* rows = sole_task<RowTask>(op);
  return rows != nullptr && rows->function == function;
}

bool projects(const Op& op) {
  const auto* matmul = sole_task<MatmulTask>(op);
  return matmul != nullptr && !matmul->epilogue && matmul->sparsity.is_dense();
}

template <class Kind>
bool is_task(const Op& op) {
  return sole_task<Kind>(op) != nullptr;
}

/// The sequence of ops that the fused layer kernel replaces, and the indices of the ops that supply
/// its tensors.
constexpr std::array<OpTest, 12> layer_pattern{applies<VectorFunction::rms_norm>,
                                               projects,
                                               applies<VectorFunction::rope>,
                                               is_task<KvAppendTask>,
                                               is_task<AttentionTask>,
                                               projects,
                                               applies<VectorFunction::add>,
                                               applies<VectorFunction::rms_norm>,
                                               projects,
                                               applies<VectorFunction::swiglu>,
                                               projects,
                                               applies<VectorFunction::add>};
enum class LayerOp : std::size_t {
  attention_norm = 0,
  qkv = 1,
  attention = 4,
  attention_out = 5,
  ffn_norm = 7,
  gate_up = 8,
  down = 10
};

const Op& op_in(const Stage& stage, LayerOp op) { return stage.ops[static_cast<std::size_t>(op)]; }

bool matches_layer_kernel(const Stage& stage, const StorageList& storages) {
  if (!std::ranges::equal(stage.ops, layer_pattern,
                          [](const Op& op, OpTest test) { return test(op); }))
    return false;
  const AttentionTask& heads = *sole_task<AttentionTask>(op_in(stage, LayerOp::attention));
  const Count made = sole_task<MatmulTask>(op_in(stage, LayerOp::qkv))->shape.n;
  if (heads.has_sinks || made != heads.query_pitch) return false;
  for (const LayerOp op : {LayerOp::attention_out, LayerOp::gate_up, LayerOp::down}) {
    if (op_in(stage, op).precision.weights != op_in(stage, LayerOp::qkv).precision.weights)
      return false;
  }
  const Storage& keys = storages.of(op_in(stage, LayerOp::attention).tasks.front().tensors[1]);
  return keys.content == Content::kv_cache && !keys.wraps;
}

void fuse_layers(Phase& phase, const StorageList& storages) {
  using enum LayerOp;
  Stage& stage = *std::ranges::find(phase.stages, PipelinePlace::spread, &Stage::place);
  if (!phase.interleaving.empty() || !matches_layer_kernel(stage, storages))
    throw ValueError(
        "fusion: layer needs a model like Llama, whose whole cache is attended to and whose "
        "matrices have one dtype, on one chip; take epilogues");
  Op heads = op_in(stage, attention);
  heads.precision.weights = op_in(stage, qkv).precision.weights;
  const MatmulShape& last = sole_task<MatmulTask>(op_in(stage, down))->shape;
  const LayerTask layer{*sole_task<AttentionTask>(heads), last.n, last.k};
  if (layer.attention.head_dim % info(heads.precision.weights).block_values != 0)
    throw ValueError(
        "fusion: layer cuts the weights at every head_dim values, which splits this dtype's "
        "blocks");
  const auto of = [&](LayerOp op, std::size_t operand) {
    return op_in(stage, op).tasks.front().tensors[operand];
  };
  const Task task{
      layer,
      {of(attention_norm, 1), of(attention_norm, 2), of(qkv, 1), of(attention, 1), of(attention, 2),
       of(attention_out, 1), of(ffn_norm, 2), of(gate_up, 1), of(down, 1)}};
  stage.ops = {{phase.name + ".layer", "layer", heads.precision, {task}, 0, heads.where}};
}

}  // namespace

void fuse(TensorGraph& graph, Fusion fusion) {
  if (fusion == Fusion::none) return;
  for (Phase& phase : graph.edit().phases) {
    if (fusion == Fusion::layer && takes_one_token(phase))
      fuse_layers(phase, graph.workload().storages);
  }
  graph.rewrite([&](const Stage& stage) { return with_epilogues(stage, graph); });
}

}  // namespace xsim
