#include <cmath>
#include <numeric>

#include "sim/frontend/llm/blocks.hpp"
#include "sim/frontend/precision.hpp"
#include "sim/ops/embedding/embedding.hpp"
#include "sim/ops/pool/pool.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

/// The two projections of a feed-forward network, or of each of some experts.
struct Network {
  /// `experts` is 0 for a dense one.
  Network(ModelTensors& tensors, Count width, Count layers, Count experts, Count max_rows,
          bool has_bias)
      : inner(ModelAxis{"intermediate values", width, ModelAxis::Split::padded,
                        info(tensors.precision.weights).block_values}),
        is_gated(tensors.model.activation == Model::Activation::gated) {
    check_row_length(tensors.precision.weights, "intermediate_size", width);
    const auto linear = [&](const std::string& name, const Size& n, const Size& k) -> Linear {
      if (experts == 0) return tensors.linear(name, n, k, layers, has_bias);
      const Dtype dtype = tensors.precision.weights;
      return {n,
              k,
              dtype,
              tensors.add({"experts_" + name, {experts, n, k}, dtype, Content::experts, layers}),
              {}};
    };
    up = linear("up", inner * (is_gated ? 2 : 1), tensors.model.hidden);
    down = linear("down", tensors.model.hidden, inner);
    raised = tensors.activations("raised", {max_rows, up.n});
    activated = is_gated ? tensors.activations("activated", {max_rows, inner}) : raised;
  }

  /// Adds the ops that produce the input of `down`. `multiply(name)` adds the projection into
  /// `raised`.
  template <class Multiply>
  void raise(LayerWriter& layer, const std::string& prefix, Count rows, Multiply multiply) const {
    const ModelTensors& tensors = layer.tensors;
    const VectorFunction function = is_gated ? VectorFunction::swiglu
                                    : tensors.model.activation == Model::Activation::gelu
                                        ? VectorFunction::gelu
                                        : VectorFunction::relu;
    multiply(prefix + (is_gated ? "gate_up" : "up"));
    Task task = row_task(function, rows, inner, up.n, inner, {activated, raised});
    if (is_gated) task.tensors.push_back(raised.plus(tensors.bytes(inner)));
    layer.add(prefix + std::string(info(function).name), is_gated ? "swiglu" : "elementwise",
              std::move(task));
  }

  void raise_all_tokens(LayerWriter& layer, const std::string& prefix) const {
    raise(layer, prefix, layer.rows,
          [&](const std::string& name) { layer.project(name, up, layer.tensors.normed, raised); });
  }

  Size inner;
  bool is_gated;
  Linear up, down;
  TensorRef raised, activated;
};

Count prompt_rows(const ModelTensors& tensors) {
  return product(tensors.batch, tensors.request.prompt_tokens);
}

class DenseFfn final : public Block {
 public:
  DenseFfn(ModelTensors& tensors, Count layers)
      : tensors_(tensors),
        layers_(layers),
        gain_(tensors.norm_gains("ffn_gain", layers)),
        output_gain_(tensors.model.norms_outputs ? tensors.norm_gains("ffn_output_gain", layers)
                                                 : gain_),
        network_(tensors, tensors.model.intermediate, layers, 0, prompt_rows(tensors),
                 tensors.model.has_mlp_bias) {}

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    layer.norm("ffn_norm", gain_, tensors_.residual, tensors_.normed);
    network_.raise_all_tokens(layer, "");
    layer.project("down", network_.down, network_.activated, tensors_.projected);
    layer.finish("ffn", output_gain_);
    return {{layer.ops, layers_}};
  }

 private:
  const ModelTensors& tensors_;
  Count layers_;
  TensorRef gain_, output_gain_;
  Network network_;
};

/// The experts that a step reaches share its tokens evenly, in one batched matmul.
class Experts final : public Block {
 public:
  Experts(ModelTensors& tensors, Count layers)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers),
        gain_(tensors.norm_gains("ffn_gain", layers)),
        output_gain_(model_.norms_outputs ? tensors.norm_gains("ffn_output_gain", layers) : gain_),
        router_(tensors.linear("router", {.weights = unquantised_weights(tensors.precision)},
                               model_.experts, model_.hidden, layers, false,
                               PipelinePlace::spread)),
        scores_(tensors.per_token("scores", model_.experts)),
        routed_(tensors.activations("routed", {max_rows(), model_.hidden})),
        experts_(tensors, model_.expert_intermediate, layers, model_.experts, max_rows(), false) {
    if (model_.shared_experts > 0)
      shared_.emplace(tensors, product(model_.shared_experts, model_.expert_intermediate), layers,
                      0, prompt_rows(tensors), false);
  }

  /// Some layers reach one expert more than the others, so that the sum is that of the routings.
  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    const auto [fewer, with_more] = std::div(reached_in_all_layers(pass), layers_);
    if (with_more == 0) return {stage(pass, group, fewer, 0, layers_)};
    const auto named = [](Count reached) { return "moe_" + std::to_string(reached) + '.'; };
    return {stage(pass, named(fewer), fewer, 0, layers_ - with_more),
            stage(pass, named(fewer + 1), fewer + 1, layers_ - with_more, with_more)};
  }

 private:
  [[nodiscard]] Count max_rows() const {
    return checked_add(product(prompt_rows(tensors_), model_.experts_per_token), model_.experts);
  }

  [[nodiscard]] Count reached_in_all_layers(const Pass& pass) const {
    constexpr Count max_draws = 512;
    const Count draws = std::min(max_draws, product(layers_, pass.steps));
    return std::llround(real(layers_) * experts_reached(product(tensors_.batch, pass.tokens),
                                                        model_.experts, model_.experts_per_token,
                                                        draws, tensors_.request.seed));
  }

  [[nodiscard]] Stage stage(const Pass& pass, const std::string& group, Count reached,
                            Count first_layer, Count layers) const {
    LayerWriter layer(tensors_, pass, group, first_layer);
    const Count hidden = model_.hidden;
    const Count visits = product(layer.rows, model_.experts_per_token);
    const Count each = ceil_div(visits, reached);
    const auto multiply = [&](const std::string& name, const Linear& linear, const TensorRef& input,
                              const TensorRef& output) {
      TensorRef weights = linear.weights;
      weights.choices = model_.experts - reached + 1;
      weights.seed = static_cast<Count>(scramble(tensors_.request.seed) >> 24);
      layer.add(name, "matmul",
                matmul_task({.shape = {each}, .batch = reached, .useful_rows = visits}, linear.n,
                            linear.k, {input, weights, output}));
    };
    layer.norm("ffn_norm", gain_, tensors_.residual, tensors_.normed);
    layer.project("router", router_, tensors_.normed, scores_);
    layer.add(
        "route", "softmax",
        {dense_rows(VectorFunction::softmax, layer.rows, model_.experts), {scores_, scores_}});
    layer
        .add("dispatch", "embedding",
             {EmbeddingTask{visits, layer.rows, hidden}, {tensors_.normed, routed_}})
        .precision.weights = tensors_.precision.activations;
    experts_.raise(layer, "experts_", visits, [&](const std::string& name) {
      multiply(name, experts_.up, routed_, experts_.raised);
    });
    multiply("experts_down", experts_.down, experts_.activated, routed_);
    const Count per_token = model_.experts_per_token;
    const ImageWindow of_a_token{1, hidden, {visits, per_token, per_token}, {}};
    layer.add("combine", "pool",
              {PoolTask{of_a_token, VectorFunction::accumulate}, {routed_, tensors_.projected}});
    if (shared_) {
      shared_->raise_all_tokens(layer, "shared_");
      layer.project("shared_down", shared_->down, shared_->activated, tensors_.projected,
                    VectorFunction::add);
    }
    layer.finish("ffn", output_gain_);
    return {layer.ops, layers};
  }

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  TensorRef gain_, output_gain_;
  Linear router_;
  TensorRef scores_, routed_;
  Network experts_;
  std::optional<Network> shared_;
};

}  // namespace

std::unique_ptr<Block> make_dense_ffn(ModelTensors& tensors, Count layers) {
  return std::make_unique<DenseFfn>(tensors, layers);
}

std::unique_ptr<Block> make_experts(ModelTensors& tensors, Count layers) {
  return std::make_unique<Experts>(tensors, layers);
}

double experts_reached(Count tokens, Count experts, Count per_token, Count draws, Count seed) {
  // With this many tokens per expert, the probability of missing an expert is below 1e-17.
  constexpr double certain = 40;
  if (real(tokens) * real(per_token) > certain * real(experts)) return real(experts);
  std::uint64_t state = scramble(seed);
  std::vector<Count> order(experts);
  std::iota(order.begin(), order.end(), 0);
  Count sum = 0;
  for (Count draw = 0; draw < draws; ++draw) {
    std::vector<bool> is_reached(experts);
    for (Count token = 0; token < tokens; ++token) {
      // The first steps of a shuffle pick distinct experts, each as likely as another.
      for (Count i = 0; i < per_token; ++i) {
        std::swap(order[i], order[i + scramble(state++) % (experts - i)]);
        sum += is_reached[order[i]] ? 0 : 1;
        is_reached[order[i]] = true;
      }
    }
  }
  return real(sum) / real(draws);
}

}  // namespace xsim
