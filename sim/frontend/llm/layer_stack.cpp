#include "sim/frontend/llm/layer_stack.hpp"

#include <algorithm>

namespace xsim {

/// What tells the blocks in one place of the layers apart.
struct LayerStack::Kind {
  /// Kinds are declared, and reported, in this order.
  int order = 0;
  std::string_view name{};
  bool is_rotary = false;
  std::vector<MatrixFormat> formats{};
  /// Whether it reads another layer's cache, or for a feed-forward block, is wider for that.
  bool is_cacheless = false;
  /// Whether other layers read its cache.
  bool lends_cache = false;

  bool operator==(const Kind&) const = default;
};

/// `kind_of(layer)` is empty for a layer without such a block. `make(kind, layers)` declares one.
template <class KindOf, class Make>
void LayerStack::add_groups(const ModelTensors& tensors, const std::string& prefix, KindOf kind_of,
                            Make make) {
  struct Found {
    Kind kind;
    std::vector<Count> layers;
  };
  std::vector<Found> found;
  for (Count layer = 0; layer < tensors.model.layers; ++layer) {
    const std::optional<Kind> kind = kind_of(layer);
    if (!kind) continue;
    auto same = std::ranges::find(found, *kind, &Found::kind);
    if (same == found.end()) same = found.insert(same, {*kind, {}});
    same->layers.push_back(layer);
  }
  std::ranges::stable_sort(found, {}, [](const Found& each) { return each.kind.order; });
  for (const auto& [kind, layers] : found) {
    const auto namesakes =
        std::ranges::count(found, kind.name, [](const Found& each) { return each.kind.name; });
    std::string name = prefix;
    if (namesakes < std::ssize(found)) name += kind.name;
    if (namesakes > 1) name += "layer" + std::to_string(layers.front()) + '.';
    for (const Count layer : layers) layers_[layer].push_back(groups_.size());
    groups_.push_back({make(kind, LayerSet{std::ssize(layers), layers.front()}), name});
  }
}

LayerStack::LayerStack(ModelTensors& tensors, const std::string& prefix,
                       const std::optional<Source>& source)
    : layers_(tensors.model.layers) {
  using enum Model::Mixer;
  const Model& model = tensors.model;
  const std::array owners{model.cache_owner(full), model.cache_owner(local)};
  const auto mixer_kind = [&](Count layer) -> std::optional<Kind> {
    Model::Mixer mixer = model.mixer_of(layer);
    if (mixer == none) return std::nullopt;
    if (mixer == local && model.local_reach() >= tensors.context() && !model.has_own_full_shape() &&
        model.cacheless_layers == 0)
      mixer = full;
    const bool is_rotary = mixer != recurrent && !model.is_latent() && model.is_rotary(layer);
    const bool lacks_rope =
        !is_rotary && model.positions == Model::Positions::rotary && !model.is_latent();
    return Kind{static_cast<int>(mixer),
                mixer == recurrent ? "recurrent."
                : mixer == local   ? (model.chunk > 0 ? "chunked." : "sliding.")
                : lacks_rope       ? "nope."
                                   : "full.",
                is_rotary,
                mixer == recurrent
                    ? tensors.formats.key_of(layer, MatrixRole::mixer_in, MatrixRole::mixer_out)
                    : tensors.formats.key_of(layer, MatrixRole::query, MatrixRole::index_weights),
                model.is_cacheless(layer),
                std::ranges::count(owners, layer) > 0};
  };
  add_groups(tensors, prefix, mixer_kind, [&](const Kind& kind, const LayerSet& layers) {
    const auto mixer = static_cast<Model::Mixer>(kind.order);
    if (mixer == recurrent) return make_recurrence(tensors, layers);
    const Block* owner =
        kind.is_cacheless ? groups_[layers_[owners.at(kind.order)].front()].block.get() : nullptr;
    return model.is_latent()
               ? make_latent_attention(tensors, layers)
               : make_attention(tensors, layers, mixer == local, kind.is_rotary, owner);
  });
  const auto by_formats = [&](MatrixRole first, MatrixRole last) {
    return [&tensors, first, last](Count layer) {
      return std::optional(Kind{.formats = tensors.formats.key_of(layer, first, last)});
    };
  };
  add_groups(
      tensors, prefix,
      [&](Count layer) {
        return model.recurs_beside(layer)
                   ? by_formats(MatrixRole::mixer_in, MatrixRole::mixer_out)(layer)
                   : std::nullopt;
      },
      [&](const Kind& /*kind*/, const LayerSet& layers) {
        return make_recurrence(tensors, layers);
      });
  if (source) {
    add_groups(tensors, prefix, by_formats(MatrixRole::cross_query, MatrixRole::cross_out),
               [&](const Kind& /*kind*/, const LayerSet& layers) {
                 return make_cross_attention(tensors, layers, source->encoded, source->tokens);
               });
  }
  const auto ffn_kind = [&](Count layer) -> std::optional<Kind> {
    const Model::Ffn ffn = model.ffn_of(layer);
    if (ffn == Model::Ffn::none) return std::nullopt;
    return Kind{
        static_cast<int>(ffn), ffn == Model::Ffn::dense ? "dense." : "moe.", false,
        tensors.formats.key_of(layer, MatrixRole::gate, MatrixRole::router),
        ffn == Model::Ffn::dense && model.widens_cacheless_ffn && model.is_cacheless(layer)};
  };
  add_groups(tensors, prefix, ffn_kind, [&](const Kind& kind, const LayerSet& layers) {
    return static_cast<Model::Ffn>(kind.order) == Model::Ffn::dense
               ? make_dense_ffn(tensors, layers, model.intermediate * (kind.is_cacheless ? 2 : 1))
               : make_experts(tensors, layers);
  });
  if (model.layer_input_width == 0) return;
  add_groups(tensors, prefix, by_formats(MatrixRole::layer_input_gate, MatrixRole::layer_input_out),
             [&](const Kind& /*kind*/, const LayerSet& layers) {
               return make_layer_input(tensors, layers);
             });
}

std::vector<LayerLoop> LayerStack::add_stages(const Pass& pass, Phase& phase) const {
  std::vector<Stage>& stages = phase.stages;
  const std::size_t first = stages.size();
  std::vector<std::size_t> next_stages;
  for (const Group& group : groups_) {
    next_stages.push_back(stages.size());
    std::ranges::move(group.block->stages(pass, group.name), std::back_inserter(stages));
  }
  const Count count = std::ssize(layers_);
  const auto own = std::span(stages).subspan(first);
  if (std::ranges::count(own, count, &Stage::layers) == std::ssize(own)) {
    for (Stage& stage : own.subspan(1))
      std::ranges::move(stage.ops, std::back_inserter(own.front().ops));
    stages.resize(first + 1);
    return {{count, {first}}};
  }
  std::vector<Count> runs(stages.size());
  std::vector<std::vector<std::size_t>> layers = layers_;
  for (std::vector<std::size_t>& layer : layers) {
    for (std::size_t& entry : layer) {
      std::size_t& stage = next_stages[entry];
      entry = stage;
      if (++runs[stage] == stages[stage].layers) ++stage;
    }
  }
  return roll_layers(layers);
}

void LayerStack::add_kept_bytes(LlmSizes& sizes) const {
  for (const Group& group : groups_) group.block->add_kept_bytes(sizes);
}

}  // namespace xsim
