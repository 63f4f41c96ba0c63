// What a model's keys leave to be derived, and the rules between them.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/llm/model_files.hpp"

namespace xsim {
namespace {

/// Transformers names a class by what follows the layers, and a bare one `...Model`.
Model::Head head_of_class(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("Classification") || has("Reward") || has("QuestionAnswering")) return Model::Head::score;
  const bool is_bare = name.ends_with("Model") && !has("LMHead") && !has("Chat") && !has("For");
  return is_bare || has("Embedding") ? Model::Head::none : Model::Head::logits;
}

void derive_head(Model& model, const Node& keys) {
  if (model.patch > 0 && !model.is_encoder) reject(keys, "patch_size", "needs `encoder: true`");
  model.is_bidirectional |= model.is_encoder;
  if (keys.find("head") != nullptr) {
    if (model.head == Model::Head::logits && model.is_bidirectional)
      reject(keys, "head", "a model without a causal mask cannot generate");
  } else if (model.is_encoder) {
    model.head = Model::Head::pooler;
  } else {
    if (!model.architectures.empty()) model.head = head_of_class(model.architectures.front());
    if (model.is_bidirectional && model.head == Model::Head::logits) model.head = Model::Head::none;
  }
}

void derive_attention(Model& model, const Node& keys) {
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.full_kv_heads == 0) model.full_kv_heads = model.kv_heads;
  if (model.heads % model.kv_heads != 0)
    reject(keys, "num_key_value_heads", "must divide num_attention_heads");
  if (model.heads % model.full_kv_heads != 0)
    reject(keys, "num_global_key_value_heads", "must divide num_attention_heads");
  if (model.head_dim == 0 && !model.is_latent()) {
    // Transformers rounds down.
    const bool is_of_config = is_json(keys.find("hidden_size")->where.source) &&
                              is_json(keys.find("num_attention_heads")->where.source);
    if (model.hidden % model.heads != 0 && (!is_of_config || model.hidden < model.heads))
      reject(keys, "hidden_size", "must be a multiple of num_attention_heads, or give head_dim");
    model.head_dim = model.hidden / model.heads;
  }
  if (model.full_head_dim == 0) model.full_head_dim = model.head_dim;
  if (model.is_latent() && model.has(Model::Mixer::local))
    reject(keys, "sliding_window", "latent attention cannot slide");
  if (model.is_latent() && (model.is_bidirectional || model.encoder_layers > 0))
    reject(keys, "kv_lora_rank", "an encoder has no cache to compress");
  if (model.picked_keys > 0 && (model.query_rank == 0 || !model.is_latent()))
    reject(keys, "index_topk", "an indexer needs kv_lora_rank and q_lora_rank");
  if (model.chunk > 0 && (model.is_bidirectional || model.encoder_layers > 0))
    reject(keys, "attention_chunk_size", "chunks need a causal mask");
}

struct HeadShape {
  Count dim = 0;
  Count kv_heads = 0;

  bool operator==(const HeadShape&) const = default;
};

HeadShape shape_in(const Node& entry, HeadShape shape) {
  entry.expect_map("per_layer_config: a layer");
  for (const Node& key : entry.children) {
    if (key.key != "head_dim" && key.key != "num_key_value_heads")
      throw InputError(key.where, "per_layer_config: a layer's own " + quote(key.key) +
                                      " is not supported, only head_dim and num_key_value_heads");
    (key.key == "head_dim" ? shape.dim : shape.kv_heads) =
        located(key.where, key.key, [&] { return accepts::count(1, Count{1} << 32).read(key); });
  }
  return shape;
}

void derive_layer_shapes(Model& model, const Node& keys) {
  if (!model.layer_shapes) return;
  model.layer_shapes->expect_map("per_layer_config");
  const HeadShape usual{model.head_dim, model.kv_heads};
  HeadShape full = usual;
  std::map<Count, HeadShape> shapes;
  for (const Node& entry : model.layer_shapes->children) {
    const Count layer =
        located(entry.where, "per_layer_config", [&] { return parse_count(entry.key); });
    shapes[layer] = shape_in(entry, usual);
    if (full == usual) full = shapes[layer];
  }
  // In a model that was cut short, the last layer may have become a full one.
  const bool is_cut = shapes.lower_bound(model.layers) != shapes.end();
  for (Count layer = 0; layer < model.layers - (is_cut ? 1 : 0); ++layer) {
    const HeadShape given = shapes.contains(layer) ? shapes[layer] : usual;
    if (given != (model.mixer_of(layer) == Model::Mixer::full ? full : usual))
      reject(keys, "per_layer_config",
             fmt::format("the shape of layer {} is not supported; sliding layers have the model's, "
                         "and the others share one",
                         layer));
  }
  if (model.heads % full.kv_heads != 0)
    reject(keys, "per_layer_config", "num_key_value_heads must divide num_attention_heads");
  model.full_head_dim = full.dim;
  model.full_kv_heads = full.kv_heads;
}

void check_shared_caches(const Model& model, const Node& keys) {
  using enum Model::Mixer;
  if (model.cacheless_layers == 0) return;
  if (model.is_latent() || model.has(recurrent) || model.encoder_layers > 0)
    reject(keys, "num_kv_shared_layers", "needs a decoder of plain attention");
  for (const Model::Mixer mixer : {full, local}) {
    if (model.has(mixer) && model.cache_owner(mixer) < 0)
      reject(keys, "num_kv_shared_layers", "leaves a kind of layer without a cache to read");
  }
}

void derive_ffn(Model& model, const Node& keys) {
  std::ranges::sort(model.dense_layers);
  if (model.expert_layer_offset >= model.expert_layer_period)
    reject(keys, "expert_layer_offset", "must be less than decoder_sparse_step");
  const bool routes = model.has(Model::Ffn::experts);
  if (routes && model.experts == 0) reject(keys, "hybrid_override_pattern", "E needs num_experts");
  if (model.intermediate == 0) {
    if (model.activation == Model::Activation::gated &&
        (model.has(Model::Ffn::dense) || (routes && model.expert_intermediate == 0)))
      throw InputError(keys.where, "model: missing key \"intermediate_size\"");
    model.intermediate = 4 * model.hidden;
  }
  if (model.expert_intermediate == 0) model.expert_intermediate = model.intermediate;
  if (model.expert_width == 0) model.expert_width = model.hidden;
  if (keys.find("shared_expert_intermediate_size") == nullptr)
    model.shared_intermediate = product(model.shared_experts, model.expert_intermediate);
  if (model.experts > 0 && model.experts_per_token > model.experts)
    reject(keys, "num_experts_per_tok", "is more than there are experts");
}

void derive_recurrence(Model& model, const Node& keys) {
  if (model.attention_period > 0 && model.attention_offset >= model.attention_period)
    reject(keys, "attn_layer_offset", "must be less than attn_layer_period");
  if (!model.has(Model::Mixer::recurrent)) return;
  if (model.recurrence == Model::Recurrence::none)
    reject(keys, model.pattern.empty() ? "layer_types" : "hybrid_override_pattern",
           "a recurrent layer needs `recurrence`");
  if (model.is_bidirectional || model.encoder_layers > 0)
    reject(keys, "recurrence", "an encoder cannot recur");
  if (model.mamba_channels == 0) model.mamba_channels = product(model.expansion, model.hidden);
  if (model.step_rank == 0) model.step_rank = ceil_div(model.hidden, 16);
  if (model.state_head_dim == 0) {
    if (model.state_heads == 0 || model.mamba_channels % model.state_heads != 0)
      reject(keys, "state_head_dim", "auto needs state_heads that divide mamba_channels");
    model.state_head_dim = model.mamba_channels / model.state_heads;
  }
  if (model.state_heads == 0)
    model.state_heads = ceil_div(model.expansion * model.hidden, model.state_head_dim);
  if (model.recurrence != Model::Recurrence::mamba && model.state_heads % model.state_groups != 0)
    reject(keys, "n_groups", "must divide state_heads");
}

void derive_inputs(Model& model, const Node& keys) {
  if (model.embedding_width == 0) model.embedding_width = model.hidden;
  if (model.layer_input_vocabulary == 0) model.layer_input_vocabulary = model.vocabulary;
  if (model.layer_input_width > 0 && (model.is_encoder || model.encoder_layers > 0))
    reject(keys, "hidden_size_per_layer_input", "an encoder has no inputs for each layer");
  if (model.patch > model.image_size) reject(keys, "patch_size", "is more than image_size");
  if (model.patch > 0) model.max_positions = model.fixed_tokens();
  if (model.mel_bins > 0 && model.encoder_layers == 0)
    reject(keys, "num_mel_bins", "needs encoder_layers");
  if (model.encoder_layers == 0) return;
  if (model.is_encoder) reject(keys, "encoder_layers", "an encoder's layers are num_hidden_layers");
  if (!model.architectures.empty() && model.architectures.front().ends_with("EncoderModel"))
    model = model.encoder();
}

}  // namespace

Model model_of_keys(const Node& keys) {
  Model model = model_schema().parse(keys, keys.key);
  for (const auto derive : {derive_head, derive_ffn, derive_attention, derive_layer_shapes,
                            derive_recurrence, derive_inputs})
    located(keys.where, keys.key, [&] { derive(model, keys); });
  check_shared_caches(model, keys);
  return model;
}

}  // namespace xsim
