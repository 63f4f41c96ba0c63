#include <cmath>

#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/collective/collective.hpp"
#include "sim/ops/embedding/embedding.hpp"
#include "sim/ops/moe/moe.hpp"
#include "sim/ops/moe/routing.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

/// The two projections of a feed-forward network, or of each of some experts.
struct Network {
  struct Shape {
    /// That of the gate, which those of up and down follow.
    MatrixRole role;
    Count outer;
    Count inner;
    bool has_bias;
    Count max_rows;
    Count experts = 0;
  };

  Network(ModelTensors& tensors, const Shape& shape, const LayerSet& layers)
      : is_gated(tensors.model.activation == Model::Activation::gated) {
    const auto role = [&](int step) {
      return static_cast<MatrixRole>(static_cast<int>(shape.role) + step);
    };
    const Dtype of_down =
        dtype_for_rows(tensors.formats.of(role(2), layers.first).weights, shape.inner);
    check_row_length(of_down, "intermediate_size", shape.inner);
    const LlmRequest& request = tensors.request;
    inner = Size(ModelAxis{
        "intermediate values", shape.inner, ModelAxis::Split::padded, info(of_down).block_values,
        shape.experts > 0 ? request.expert_parallel / request.expert_replicas() : 1});
    const auto linear = [&](const std::string& name, const std::vector<MatrixSpec>& matrices,
                            const Size& k) {
      return tensors.linear(shape.experts > 0 ? "experts_" + name : name, matrices, k, layers,
                            shape.max_rows, shape.experts);
    };
    std::vector<MatrixSpec> raising{{role(1), inner, shape.has_bias}};
    if (is_gated) raising.insert(raising.begin(), {role(0), inner, shape.has_bias});
    up = linear("up", raising, shape.outer);
    down = linear("down", {{role(2), shape.outer, shape.has_bias}}, inner);
    raised = tensors.activations("raised", {shape.max_rows, up.n});
    activated = is_gated ? tensors.activations("activated", {shape.max_rows, inner}) : raised;
  }

  [[nodiscard]] std::string up_name(const std::string& prefix) const {
    return prefix + (is_gated ? "gate_up" : "up");
  }

  /// Adds the op from `raised` to `activated`.
  void activate(LayerWriter& layer, const std::string& prefix, Count rows) const {
    const ModelTensors& tensors = layer.tensors;
    const VectorFunction function = is_gated ? VectorFunction::swiglu
                                    : tensors.model.activation == Model::Activation::gelu
                                        ? VectorFunction::gelu
                                        : VectorFunction::relu;
    Task task = row_task(function, rows, inner, up.n, inner, {activated, raised});
    if (is_gated) task.tensors.push_back(raised.plus(tensors.bytes(inner)));
    layer.add(prefix + std::string(info(function).name), is_gated ? "swiglu" : "elementwise",
              std::move(task));
  }

  void apply_to_all_tokens(LayerWriter& layer, const std::string& prefix, const TensorRef& input,
                           const TensorRef& output,
                           std::optional<VectorFunction> epilogue = {}) const {
    layer.project(up_name(prefix), up, input, raised);
    activate(layer, prefix, layer.rows);
    layer.project(prefix + "down", down, activated, output, epilogue);
  }

  bool is_gated;
  Size inner;
  Linear up, down;
  TensorRef raised, activated;
};

class DenseFfn final : public Block {
 public:
  DenseFfn(ModelTensors& tensors, const LayerSet& layers, Count width)
      : tensors_(tensors),
        layers_(layers.count),
        norms_(tensors, "ffn", layers, !tensors.model.shares_norm),
        network_(tensors,
                 {MatrixRole::gate, tensors.model.hidden, width, tensors.model.has_mlp_bias,
                  tensors.prompt_rows()},
                 layers) {}

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    network_.apply_to_all_tokens(layer, "", layer.start(norms_), tensors_.projected);
    layer.finish(norms_);
    return {{layer.ops, layers_}};
  }

 private:
  const ModelTensors& tensors_;
  Count layers_;
  BlockNorms norms_;
  Network network_;
};

/// The experts that a step reaches are the groups of two grouped matmuls. With expert
/// parallelism they are those of the busiest chip, which the others wait for.
class Experts final : public Block {
 public:
  Experts(ModelTensors& tensors, const LayerSet& layers)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers.count),
        max_rows_(max_rows()),
        norms_(tensors, "ffn", layers, !model_.shares_norm),
        router_(tensors.linear("router",
                               {{MatrixRole::router, model_.experts, model_.has_expert_bias}},
                               model_.hidden, layers)),
        scores_(tensors.per_token("scores", model_.experts)),
        routed_(tensors.activations("routed", {max_rows_, model_.expert_width})),
        experts_(tensors,
                 {MatrixRole::expert_gate, model_.expert_width, model_.expert_intermediate,
                  model_.has_expert_bias, max_rows_, model_.experts},
                 layers) {
    const Count hidden = model_.hidden;
    if (model_.expert_width != hidden) {
      narrow_ = tensors.linear("latent_in", {{MatrixRole::latent_in, model_.expert_width}}, hidden,
                               layers);
      widen_ = tensors.linear("latent_out", {{MatrixRole::latent_out, hidden}}, model_.expert_width,
                              layers);
      latents_ = tensors.per_token("expert_latents", model_.expert_width);
    }
    if (model_.norms_branches) {
      branch_gains_ =
          tensors.gains("branch_gains", {model_.shared_intermediate > 0 ? 4 : 3, hidden}, layers);
      tensors.gains("expert_scales", {model_.experts}, layers);
      branch_input_ = tensors.per_token("branch_input", hidden);
    }
    if (model_.shared_intermediate == 0) return;
    shared_.emplace(tensors,
                    Network::Shape{MatrixRole::shared_gate, hidden, model_.shared_intermediate,
                                   false, tensors.prompt_rows()},
                    layers);
    if (model_.gates_shared_experts)
      shared_gate_ = tensors.linear("shared_gate", {{MatrixRole::other, 1}}, hidden, layers);
    if (shared_gate_ || model_.norms_branches)
      shared_result_ = tensors.per_token("shared_result", hidden);
  }

  /// Some layers reach one expert more than the others, so that the sum is that of the routings.
  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    const RoutingSample sample = draw_routings(pass.tokens, pass.steps);
    const Count reached = std::llround(real(layers_) * sample.mean_reached());
    const auto [fewer, with_more] = std::div(reached, layers_);
    if (with_more == 0) return {stage(pass, group, sample.groups(fewer), 0, layers_)};
    const auto named = [&](Count experts) {
      return "moe_" + std::to_string(experts) + '.' +
             group.substr(group.starts_with("moe.") ? 4 : 0);
    };
    return {
        stage(pass, named(fewer), sample.groups(fewer), 0, layers_ - with_more),
        stage(pass, named(fewer + 1), sample.groups(fewer + 1), layers_ - with_more, with_more)};
  }

 private:
  [[nodiscard]] RoutingSample draw_routings(Count tokens, Count steps) const {
    const LlmRequest& request = tensors_.request;
    return {{model_.experts, model_.experts_per_token, request.routing_skew, request.seed,
             request.expert_parallel},
            product(tensors_.batch, tokens, request.expert_replicas()),
            std::min(request.max_routings, product(layers_, steps))};
  }

  [[nodiscard]] Count max_rows() const {
    const LlmRequest& request = tensors_.request;
    const Count top_k = model_.experts_per_token;
    Count rows = product(tensors_.prompt_rows(), top_k);
    if (request.expert_replicas() > 1)
      rows = std::max({rows, product(tensors_.batch, request.expert_replicas(), top_k),
                       draw_routings(request.prompt_tokens, 1).max_rows()});
    return checked_add(rows, model_.experts);
  }

  /// Rows go to their experts' chips, or come back. All chips take as long as the busiest.
  void exchange_rows(LayerWriter& layer, const char* name, Count rows, const TensorRef& tensor,
                     Dtype dtype) const {
    const CollectiveTask task{CollectiveTask::Kind::all_to_all,
                              tile_bytes(dtype, rows, model_.expert_width),
                              tensors_.request.expert_parallel};
    layer.add(name, task.name(), {task, {tensor, tensor}}).precision.activations = Dtype::int8;
  }

  /// The `index`-th norm of a model whose branches have their own.
  void norm_branch(LayerWriter& layer, const char* name, Count index, const TensorRef& input,
                   const TensorRef& output) const {
    if (model_.norms_branches)
      layer.norm(name, branch_gains_.plus(tensors_.bytes(index * model_.hidden)), input, output);
  }

  [[nodiscard]] Stage stage(const Pass& pass, const std::string& group, const RowGroups& groups,
                            Count first_layer, Count layers) const {
    LayerWriter layer(tensors_, pass, group, first_layer);
    const TensorRef input = layer.start(norms_);
    const TensorRef& own_input = model_.norms_branches ? branch_input_ : input;
    norm_branch(layer, "router_norm", 0, tensors_.residual, own_input);
    layer.project("router", router_, own_input, scores_);
    layer.add(
        "route", "softmax",
        {dense_rows(VectorFunction::softmax, layer.rows, model_.experts), {scores_, scores_}});
    norm_branch(layer, "experts_norm", 1, tensors_.residual, own_input);
    if (narrow_) layer.project("latent_in", *narrow_, own_input, latents_);
    apply_experts(layer, groups, narrow_ ? latents_ : own_input,
                  narrow_ ? latents_ : tensors_.projected);
    if (widen_) layer.project("latent_out", *widen_, latents_, tensors_.projected);
    norm_branch(layer, "experts_output_norm", 2, tensors_.projected, tensors_.projected);
    if (shared_) apply_shared(layer, input);
    layer.finish(norms_);
    return {layer.ops, layers};
  }

  void apply_experts(LayerWriter& layer, const RowGroups& groups, const TensorRef& input,
                     const TensorRef& output) const {
    const LlmRequest& request = tensors_.request;
    const Count visits = groups.tiles(1);
    // Between replicas, each of a replica's chips sends a share of its tokens. Within one, every
    // chip has all tokens. Either way the block's all-reduce joins the results.
    const bool exchanges = request.expert_replicas() > 1;
    const Count tokens = exchanges ? ceil_div(layer.rows, request.tensor_parallel) : layer.rows;
    const Count per_token = exchanges ? model_.experts_per_token : ceil_div(visits, tokens);
    const Count gathered = exchanges ? product(tokens, per_token) : visits;
    const auto multiply = [&](const std::string& name, const Linear& linear, Linear::Part part,
                              const TensorRef& from, const TensorRef& into, bool is_converted) {
      const auto choose = [&](TensorRef& weights) {
        weights.choices = model_.experts / request.expert_parallel - groups.count() + 1;
        weights.seed = static_cast<Count>(scramble(tensors_.request.seed) >> 24);
      };
      choose(part.weights);
      if (part.bias) choose(*part.bias);
      MatmulTask task = grouped_matmul(groups, 1, 1);
      task.has_group_biases = part.bias.has_value();
      layer.multiply(name, linear, part, task, from, into, is_converted);
    };
    // Tokens are quantised on their way to the experts, if gate and up take them alike.
    const Linear::Part& first = experts_.up.parts.front();
    const bool converts = experts_.up.parts.size() == 1 && first.input;
    const TensorRef& dispatched = converts ? *first.input : routed_;
    layer
        .add("dispatch", "embedding",
             {EmbeddingTask{gathered, tokens, model_.expert_width, true}, {input, dispatched}})
        .precision = {tensors_.precision.activations, tensors_.precision.activations,
                      tensors_.precision.kv, converts ? first.format.input : std::nullopt};
    const Dtype wide = tensors_.precision.activations;
    if (exchanges)
      exchange_rows(layer, "dispatch_all_to_all", std::max(visits, gathered), dispatched,
                    converts ? first.format.input.value_or(wide) : wide);
    const std::size_t first_op = layer.ops.size();
    for (TensorRef into = experts_.raised; const Linear::Part& part : experts_.up.parts) {
      multiply(experts_.up_name("experts_"), experts_.up, part, routed_, into, converts);
      into = into.plus(tensors_.bytes(part.n * visits));
    }
    experts_.activate(layer, "experts_", visits);
    multiply("experts_down", experts_.down, experts_.down.parts.front(), experts_.activated,
             routed_, false);
    for (Op& op : std::span(layer.ops).subspan(first_op))
      op.mean_share = real(layer.rows * request.expert_replicas() * model_.experts_per_token) /
                      real(visits * request.expert_parallel);
    if (exchanges)
      exchange_rows(layer, "combine_all_to_all", std::max(visits, gathered), routed_, wide);
    layer.add("combine", "pool",
              {combine_experts(tokens, per_token, model_.expert_width), {routed_, output}});
  }

  void apply_shared(LayerWriter& layer, const TensorRef& input) const {
    if (!shared_result_)
      return shared_->apply_to_all_tokens(layer, "shared_", input, tensors_.projected,
                                          VectorFunction::add);
    const TensorRef& result = *shared_result_;
    const auto rows = [&](VectorFunction function) {
      return dense_rows(function, layer.rows, model_.hidden);
    };
    shared_->apply_to_all_tokens(layer, "shared_", input, result);
    if (shared_gate_) {
      layer.project("shared_gate", *shared_gate_, input, scores_);
      // No function scales by a value for each row; a sigmoid of each value moves the same bytes.
      layer.add("shared_scale", "elementwise", {rows(VectorFunction::sigmoid), {result, result}});
    }
    norm_branch(layer, "shared_output_norm", 3, result, result);
    layer.add("shared_add", "elementwise",
              {rows(VectorFunction::add), {tensors_.projected, tensors_.projected, result}});
  }

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  Count max_rows_;
  BlockNorms norms_;
  Linear router_;
  TensorRef scores_, routed_, latents_, branch_gains_, branch_input_;
  Network experts_;
  std::optional<Linear> narrow_, widen_, shared_gate_;
  std::optional<Network> shared_;
  /// Set if the shared experts' result is not simply added.
  std::optional<TensorRef> shared_result_;
};

}  // namespace

std::unique_ptr<Block> make_dense_ffn(ModelTensors& tensors, const LayerSet& layers, Count width) {
  return std::make_unique<DenseFfn>(tensors, layers, width);
}

std::unique_ptr<Block> make_experts(ModelTensors& tensors, const LayerSet& layers) {
  return std::make_unique<Experts>(tensors, layers);
}

}  // namespace xsim
