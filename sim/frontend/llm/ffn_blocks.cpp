#include <cmath>
#include <numeric>

#include "sim/frontend/llm/blocks.hpp"
#include "sim/frontend/precision.hpp"

namespace xsim {
namespace {

/// The two projections of a feed-forward network, or of each of `copies` experts.
struct Network {
  Network(Shard& shard, Count whole_inner, Count layers, Count copies, Count most_rows,
          bool has_bias)
      : inner(shard.share_of(whole_inner)),
        is_gated(shard.model.activation == Model::Activation::gated),
        up(shard.linear(product(copies, is_gated ? 2 : 1, inner), shard.model.hidden, layers,
                        has_bias)),
        down(shard.linear(product(copies, shard.model.hidden), inner, layers, has_bias)),
        raised(shard.allocate(Shard::activations, product(most_rows, shard.bytes(up.n / copies)))),
        activated(is_gated
                      ? shard.allocate(Shard::activations, product(most_rows, shard.bytes(inner)))
                      : raised) {
    check_row_length(shard.precision.weights, "intermediate_size", whole_inner);
    up.n /= copies;
    down.n /= copies;
  }

  /// All up to the input of `down`. `multiply(name, output, epilogue)` adds the first projection.
  template <class Multiply>
  void raise(LayerWriter& layer, const std::string& prefix, Count rows, Multiply multiply) const {
    const Shard& shard = layer.shard;
    const VectorFunction function = is_gated ? VectorFunction::swiglu
                                    : shard.model.activation == Model::Activation::gelu
                                        ? VectorFunction::gelu
                                        : VectorFunction::relu;
    const std::string name = prefix + (is_gated ? "gate_up" : "up");
    if (shard.request.fusion != Fusion::none) return multiply(name, activated, function);
    multiply(name, raised, std::nullopt);
    Task task{RowTask{function, rows, inner, up.n, inner}, {activated, raised}};
    if (is_gated) task.tensors.push_back(raised.offset(shard.bytes(inner)));
    layer.add(prefix + std::string(info(function).name), is_gated ? "swiglu" : "elementwise",
              std::move(task));
  }

  void raise_all_tokens(LayerWriter& layer, const std::string& prefix) const {
    raise(
        layer, prefix, layer.rows,
        [&](const std::string& name, const Tensor& output, std::optional<VectorFunction> epilogue) {
          layer.project(name, up, layer.shard.normed, output, epilogue);
        });
  }

  Count inner;
  bool is_gated;
  Linear up, down;
  Tensor raised, activated;
};

Count prompt_rows(const Shard& shard) { return product(shard.batch, shard.request.prompt_tokens); }

class DenseFfn final : public Block {
 public:
  DenseFfn(Shard& shard, Count layers)
      : shard_(shard),
        layers_(layers),
        gain_(shard.gain(Shard::layer_weights, layers)),
        output_gain_(shard.model.norms_outputs ? shard.gain(Shard::layer_weights, layers) : gain_),
        network_(shard, shard.model.intermediate, layers, 1, prompt_rows(shard),
                 shard.model.has_mlp_bias) {}

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(shard_, pass, group);
    layer.norm("ffn_norm", gain_, shard_.residual, shard_.normed);
    network_.raise_all_tokens(layer, "");
    layer.finish("down", "ffn", network_.down, network_.activated, output_gain_);
    return {{layer.ops, layers_}};
  }

  void count(const Pass& /*last*/, LlmSizes& /*sizes*/) const override {}

  void fuse(const Pass& /*pass*/, LayerTask& layer, std::vector<Tensor>& tensors) const override {
    if (!network_.is_gated || network_.up.bias) refuse_fusion();
    layer.intermediate = network_.inner;
    tensors.insert(tensors.end(), {gain_, network_.up.weights, network_.down.weights});
  }

 private:
  const Shard& shard_;
  Count layers_;
  Tensor gain_, output_gain_;
  Network network_;
};

/// The experts that a step reaches share its tokens evenly, in one batched matmul.
class Experts final : public Block {
 public:
  Experts(Shard& shard, Count layers)
      : shard_(shard),
        model_(shard.model),
        layers_(layers),
        gain_(shard.gain(Shard::layer_weights, layers)),
        output_gain_(model_.norms_outputs ? shard.gain(Shard::layer_weights, layers) : gain_),
        router_(shard.linear(Shard::layer_weights,
                             {.weights = unquantised_weights(shard.precision)}, model_.experts,
                             model_.hidden, layers)),
        scores_(shard.rows_of(model_.experts)),
        routed_(
            shard.allocate(Shard::activations, product(most_rows(), shard.bytes(model_.hidden)))),
        experts_(shard, model_.expert_intermediate, layers, model_.experts, most_rows(), false) {
    if (model_.shared_experts > 0)
      shared_.emplace(shard, product(model_.shared_experts, model_.expert_intermediate), layers, 1,
                      prompt_rows(shard), false);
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

  void count(const Pass& last, LlmSizes& sizes) const override {
    sizes.expert_bytes_per_step +=
        product(reached_in_all_layers(last), bytes_of(experts_.up) + bytes_of(experts_.down));
  }

 private:
  [[nodiscard]] Count most_rows() const {
    return checked_add(product(prompt_rows(shard_), model_.experts_per_token), model_.experts);
  }
  [[nodiscard]] Count bytes_of(const Linear& linear) const {
    return tile_bytes(shard_.precision.weights, linear.n, linear.k);
  }

  [[nodiscard]] Count reached_in_all_layers(const Pass& pass) const {
    constexpr Count most_draws = 512;
    const Count draws = std::min(most_draws, product(layers_, pass.steps));
    return std::llround(real(layers_) * experts_reached(product(shard_.batch, pass.tokens),
                                                        model_.experts, model_.experts_per_token,
                                                        draws, shard_.request.seed));
  }

  [[nodiscard]] Stage stage(const Pass& pass, const std::string& group, Count reached,
                            Count first_layer, Count layers) const {
    LayerWriter layer(shard_, pass, group, first_layer);
    const Count hidden = model_.hidden;
    const Count visits = product(layer.rows, model_.experts_per_token);
    const Count each = ceil_div(visits, reached);
    const auto multiply = [&](const std::string& name, const Linear& linear, const Tensor& input,
                              const Tensor& output, std::optional<VectorFunction> epilogue) {
      Tensor weights = linear.weights;
      weights.choices = model_.experts - reached + 1;
      weights.per_choice = bytes_of(linear);
      weights.seed = static_cast<Count>(scramble(shard_.request.seed) >> 24);
      layer.add(name, "matmul",
                {MatmulTask{.shape = {each, linear.n, linear.k},
                            .batch = reached,
                            .epilogue = epilogue,
                            .useful_rows = visits},
                 {input, weights, output}});
    };
    layer.norm("ffn_norm", gain_, shard_.residual, shard_.normed);
    layer.project("router", router_, shard_.normed, scores_);
    layer.add("route", "softmax",
              {RowTask{VectorFunction::softmax, layer.rows, router_.n, router_.n, router_.n},
               {scores_, scores_}});
    layer
        .add("dispatch", "embedding",
             {EmbeddingTask{visits, layer.rows, hidden}, {shard_.normed, routed_}})
        .precision.weights = shard_.precision.activations;
    experts_.raise(
        layer, "experts_", visits,
        [&](const std::string& name, const Tensor& output, std::optional<VectorFunction> epilogue) {
          multiply(name, experts_.up, routed_, output, epilogue);
        });
    multiply("experts_down", experts_.down, experts_.activated, routed_, {});
    const Count per_token = model_.experts_per_token;
    const ImageWindow of_a_token{1, hidden, {visits, per_token, per_token}, {}};
    layer.add("combine", "pool",
              {PoolTask{of_a_token, VectorFunction::accumulate}, {routed_, shard_.projected}});
    if (shared_) {
      shared_->raise_all_tokens(layer, "shared_");
      layer.project("shared_down", shared_->down, shared_->activated, shard_.projected,
                    VectorFunction::add);
    }
    layer.finish("ffn", output_gain_);
    return {layer.ops, layers};
  }

  const Shard& shard_;
  const Model& model_;
  Count layers_;
  Tensor gain_, output_gain_;
  Linear router_;
  Tensor scores_, routed_;
  Network experts_;
  std::optional<Network> shared_;
};

}  // namespace

std::unique_ptr<Block> make_dense_ffn(Shard& shard, Count layers) {
  return std::make_unique<DenseFfn>(shard, layers);
}

std::unique_ptr<Block> make_experts(Shard& shard, Count layers) {
  return std::make_unique<Experts>(shard, layers);
}

double experts_reached(Count tokens, Count experts, Count per_token, Count draws, Count seed) {
  // With this many visits for each expert, fewer than one in 10^17 is missed.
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
