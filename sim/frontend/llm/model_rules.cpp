// What a model's keys leave to be derived, and the rules between them.

#include <fmt/core.h>

#include <algorithm>

#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/llm/model_files.hpp"
#include "sim/input/omissions.hpp"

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
  if (model.step_rank == 0) model.step_rank = ceil_div(model.hidden, 16);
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

std::vector<std::string> unused_key_warnings(const Model& model, const Node& written) {
  using enum Model::Recurrence;
  Omissions unused;
  const auto warn = [&](bool applies, const char* reason,
                        std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const Node* key = written.find(name);
      if (applies && key != nullptr && key->kind != Node::Kind::empty)
        unused.add(key->where, fmt::format("{} has no effect, since {}", name, reason));
    }
  };
  const bool recurs = model.recurrence != none;
  warn(model.experts == 0, "num_experts is 0",
       {"num_experts_per_tok", "moe_intermediate_size", "n_shared_experts", "first_k_dense_replace",
        "decoder_sparse_step", "mlp_only_layers", "expert_layer_offset", "moe_latent_size",
        "shared_expert_intermediate_size", "expert_bias", "branch_norms"});
  warn(model.experts == 0 || model.shared_intermediate == 0, "no expert is shared",
       {"shared_expert_gate"});
  warn(model.experts > 0 &&
           model.shared_intermediate != model.shared_experts * model.expert_intermediate,
       "shared_expert_intermediate_size is set", {"n_shared_experts"});
  warn(!model.is_latent(), "kv_lora_rank is 0",
       {"q_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"});
  warn(model.is_latent(), "attention is latent",
       {"attn_output_gate", "attention_sinks", "partial_rotary_factor", "global_head_dim",
        "num_global_key_value_heads", "attention_k_eq_v", "no_rope_layers",
        "no_rope_layer_interval"});
  warn(model.picked_keys == 0, "index_topk is 0", {"index_n_heads", "index_head_dim"});
  warn(model.window == 0 && model.chunk == 0, "sliding_window is 0",
       {"max_window_layers", "sliding_window_pattern"});
  warn(model.window == 0 && model.chunk == 0 && !recurs, "sliding_window is 0", {"layer_types"});
  warn(model.chunk > 0, "attention_chunk_size is set", {"sliding_window"});
  warn(!model.norms_heads, "head_norms is false", {"head_norm_gains", "value_norms"});
  warn(model.norm != Model::Norm::layer, "norm is rms", {"norm_bias"});
  warn(!model.has_attention_bias && !model.has_qkv_bias, "attention has no biases", {"key_bias"});
  warn(model.positions != Model::Positions::rotary, "positions are not rotary",
       {"partial_rotary_factor", "no_rope_layer_interval", "no_rope_layers"});
  warn(model.positions != Model::Positions::relative, "positions are not relative",
       {"relative_attention_num_buckets"});
  warn(model.head != Model::Head::score, "the head is no score", {"num_labels"});
  warn(model.head >= Model::Head::pooler, "the head has neither logits nor a score",
       {"lm_head_bias"});
  warn(!recurs, "recurrence is none",
       {"attn_layer_period", "attn_layer_offset", "state_size", "expand", "time_step_rank",
        "state_heads", "state_head_dim", "n_groups", "conv_kernel", "state_dtype", "use_conv_bias",
        "mamba_proj_bias", "coefficient_norms"});
  warn(recurs && (!model.pattern.empty() || !model.mixers.empty()), "the layers are listed",
       {"attn_layer_period", "attn_layer_offset"});
  warn(model.recurrence == mamba, "mamba has no heads",
       {"state_heads", "state_head_dim", "n_groups"});
  warn(model.recurrence > mamba, "recurrence is not mamba",
       {"time_step_rank", "coefficient_norms"});
  warn(model.encoder_layers == 0 && !model.is_encoder, "encoder_layers is 0",
       {"encoder_attention_heads", "encoder_ffn_dim"});
  warn(model.cacheless_layers == 0, "num_kv_shared_layers is 0", {"use_double_wide_mlp"});
  warn(model.layer_input_width == 0, "hidden_size_per_layer_input is 0",
       {"vocab_size_per_layer_input"});
  warn(model.mel_bins == 0, "num_mel_bins is 0", {"max_source_positions"});
  warn(model.patch == 0, "patch_size is 0", {"image_size", "num_channels", "patch_bias"});
  return unused.warnings();
}

}  // namespace

Model model_of_keys(const Node& keys, const Node& written) {
  Model model = model_schema().parse(keys, keys.key);
  for (const auto derive :
       {derive_head, derive_ffn, derive_attention, derive_recurrence, derive_inputs})
    located(keys.where, keys.key, [&] { derive(model, keys); });
  check_shared_caches(model, keys);
  model.warnings = unused_key_warnings(model, written);
  return model;
}

}  // namespace xsim
