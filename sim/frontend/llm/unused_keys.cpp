// Which keys of a model describe a part that it lacks.

#include <fmt/core.h>

#include "sim/frontend/llm/model.hpp"
#include "sim/input/omissions.hpp"

namespace xsim {
namespace {

class UnusedKeys {
 public:
  using Names = std::initializer_list<const char*>;

  explicit UnusedKeys(const Node& written) {
    for (const Node& key : written.children) {
      if (key.kind != Node::Kind::empty) left_.children.push_back(Node::map(key.key, key.where));
    }
    if (const Node* layers = left_.find("num_hidden_layers")) layers_source_ = layers->where.source;
  }

  /// A key gets only the first reason that applies.
  void add(bool applies, const char* reason, Names names) {
    for (const char* name : names) {
      if (const std::optional<Node> key = applies ? left_.take(name) : std::nullopt)
        warnings_.add(key->where, fmt::format("{} has no effect, since {}", name, reason));
    }
  }

  /// For a kind of layer that is missing. A file is not at fault if it was cut short elsewhere.
  void add_for_layers(bool applies, const char* reason, Names names) {
    for (const char* name : names) {
      const Node* key = left_.find(name);
      if (key != nullptr &&
          (key->where.line == 0 || layers_source_.value_or(key->where.source) == key->where.source))
        add(applies, reason, {name});
    }
  }

  [[nodiscard]] bool is_flag(const char* name) const {
    const Node* key = left_.find(name);
    return key != nullptr && key->where.line == 0;
  }
  [[nodiscard]] std::vector<std::string> warnings() const { return warnings_.warnings(); }

 private:
  Node left_;
  std::optional<std::string> layers_source_;
  Omissions warnings_;
};

void add_keys_switched_off(const Model& model, UnusedKeys& unused) {
  using enum Model::Recurrence;
  const bool recurs = model.recurrence != none;
  unused.add(
      model.experts == 0, "num_experts is 0",
      {"num_experts_per_tok", "moe_intermediate_size", "n_shared_experts", "first_k_dense_replace",
       "decoder_sparse_step", "mlp_only_layers", "expert_layer_offset", "moe_latent_size",
       "shared_expert_intermediate_size", "expert_bias", "branch_norms"});
  unused.add(model.experts == 0 || model.shared_intermediate == 0, "no expert is shared",
             {"shared_expert_gate"});
  unused.add(model.experts > 0 &&
                 model.shared_intermediate != model.shared_experts * model.expert_intermediate,
             "shared_expert_intermediate_size is set", {"n_shared_experts"});
  unused.add(!model.is_latent(), "kv_lora_rank is 0",
             {"q_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"});
  unused.add(
      model.is_latent(), "attention is latent",
      {"attn_output_gate", "attention_sinks", "partial_rotary_factor", "global_head_dim",
       "num_global_key_value_heads", "attention_k_eq_v", "no_rope_layers", "no_rope_layer_interval",
       "num_key_value_heads", "head_dim", "per_layer_config", "head_norms", "qkv_bias"});
  unused.add(model.picked_keys == 0, "index_topk is 0", {"index_n_heads", "index_head_dim"});
  unused.add(
      model.window == 0 && model.chunk == 0, "sliding_window is 0",
      {"max_window_layers", "sliding_window_pattern", "sliding_layers_end", "last_layer_full"});
  unused.add(model.window == 0 && model.chunk == 0 && !recurs, "sliding_window is 0",
             {"layer_types"});
  unused.add(model.chunk > 0, "attention_chunk_size is set", {"sliding_window"});
  unused.add(!model.norms_heads, "head_norms is false", {"head_norm_gains", "value_norms"});
  unused.add(model.norm != Model::Norm::layer, "norm is rms", {"norm_bias"});
  unused.add(!model.has_attention_bias && !model.has_qkv_bias, "attention has no biases",
             {"key_bias"});
  unused.add(model.positions != Model::Positions::rotary, "positions are not rotary",
             {"partial_rotary_factor", "no_rope_layer_interval", "no_rope_layers"});
  unused.add(model.positions != Model::Positions::relative, "positions are not relative",
             {"relative_attention_num_buckets"});
  unused.add(model.head != Model::Head::score, "the head is no score", {"num_labels"});
  unused.add(model.head >= Model::Head::pooler, "the head has neither logits nor a score",
             {"lm_head_bias"});
  unused.add(!recurs, "recurrence is none",
             {"attn_layer_period", "attn_layer_offset", "state_size", "expand", "time_step_rank",
              "state_heads", "state_head_dim", "n_groups", "conv_kernel", "state_dtype",
              "use_conv_bias", "mamba_proj_bias", "coefficient_norms", "mamba_channels",
              "scan_norm", "parallel_recurrence"});
  unused.add(recurs && (!model.pattern.empty() || !model.mixers.empty()), "the layers are listed",
             {"attn_layer_period", "attn_layer_offset"});
  unused.add(model.recurrence == mamba, "mamba has no heads",
             {"state_heads", "state_head_dim", "n_groups", "scan_norm"});
  unused.add(model.recurrence > mamba, "recurrence is not mamba",
             {"time_step_rank", "coefficient_norms"});
  unused.add(model.encoder_layers == 0 && !model.is_encoder, "encoder_layers is 0",
             {"encoder_attention_heads", "encoder_ffn_dim"});
  unused.add(model.cacheless_layers == 0, "num_kv_shared_layers is 0", {"use_double_wide_mlp"});
  unused.add(model.layer_input_width == 0, "hidden_size_per_layer_input is 0",
             {"vocab_size_per_layer_input"});
  unused.add(model.mel_bins == 0, "num_mel_bins is 0", {"max_source_positions"});
  unused.add(model.patch == 0, "patch_size is 0", {"image_size", "num_channels", "patch_bias"});
}

void add_keys_overruled(const Model& model, UnusedKeys& unused) {
  using enum Model::Recurrence;
  const bool is_listed = !model.pattern.empty() || !model.mixers.empty();
  unused.add(
      !model.uses_window && model.chunk == 0, "use_sliding_window is false",
      {"max_window_layers", "sliding_window_pattern", "sliding_layers_end", "last_layer_full"});
  unused.add(model.pattern.empty() && is_listed, "layer_types lists the layers",
             {"max_window_layers", "sliding_window_pattern", "sliding_layers_end"});
  unused.add(!model.pattern.empty(), "hybrid_override_pattern lists the layers",
             {"layer_types", "first_k_dense_replace", "decoder_sparse_step", "expert_layer_offset",
              "mlp_only_layers", "shared_norm"});
  unused.add(model.layer_shapes.has_value(), "per_layer_config is set",
             {"global_head_dim", "num_global_key_value_heads"});
  unused.add(model.positions != Model::Positions::learned, "positions are not learned",
             {"spare_positions"});
  // A file may well state the model's longest context.
  unused.add(
      model.positions != Model::Positions::learned && unused.is_flag("max_position_embeddings"),
      "positions are not learned", {"max_position_embeddings"});
  if (!model.has(Model::Mixer::recurrent)) return;
  const Count expanded = model.expansion * model.hidden;
  unused.add(model.recurrence == mamba && model.mamba_channels != expanded,
             "the channels are set, as mamba_channels or intermediate_size", {"expand"});
  unused.add(
      model.recurrence > mamba && model.state_heads != ceil_div(expanded, model.state_head_dim),
      "state_heads is set", {"expand"});
  unused.add(
      model.recurrence > mamba && model.mamba_channels / model.state_heads != model.state_head_dim,
      "state_head_dim is not auto", {"mamba_channels"});
}

const char* why_no_layer_slides(const Model& model) {
  if (!model.uses_window && model.chunk == 0) return "use_sliding_window is false";
  if (model.local_reach() == 0) return "sliding_window is 0";
  if (!model.mixers.empty()) return "layer_types has no sliding layer";
  return model.full_layers_first >= model.layers ? "max_window_layers covers all layers"
                                                 : "no layer slides";
}

/// Asks the layers themselves, so it holds however the keys came to leave a kind of them out.
void add_keys_of_missing_layers(const Model& model, UnusedKeys& unused) {
  using enum Model::Mixer;
  const bool slides = model.has(local);
  const char* const why = why_no_layer_slides(model);
  unused.add_for_layers(!slides && model.window > 0, why, {"sliding_window"});
  unused.add_for_layers(!slides && model.chunk > 0, why, {"attention_chunk_size"});
  unused.add_for_layers(!slides && model.uses_window, why, {"use_sliding_window"});
  if (model.encoder_layers > 0) return;
  unused.add_for_layers(!model.has(full), "no layer has full attention",
                        {"global_head_dim", "num_global_key_value_heads", "attention_k_eq_v"});
  unused.add_for_layers(
      !slides && !model.has(full), "no layer attends",
      {"num_attention_heads", "num_key_value_heads", "head_dim", "attention_bias", "qkv_bias",
       "head_norms", "attn_output_gate", "attention_sinks", "kv_lora_rank", "parallel_recurrence"});
  unused.add_for_layers(!model.has(recurrent), "no layer recurs",
                        {"state_size", "expand", "mamba_channels", "time_step_rank", "state_heads",
                         "state_head_dim", "n_groups", "conv_kernel", "state_dtype",
                         "use_conv_bias", "mamba_proj_bias", "coefficient_norms", "scan_norm"});
  const bool routes = model.has(Model::Ffn::experts);
  unused.add_for_layers(!routes && model.experts > 0, "no layer has experts",
                        {"num_experts", "num_experts_per_tok", "moe_intermediate_size",
                         "n_shared_experts", "shared_expert_intermediate_size", "moe_latent_size",
                         "shared_expert_gate", "expert_bias", "branch_norms"});
  const bool is_dense = model.has(Model::Ffn::dense);
  const bool sizes_experts = routes && (model.intermediate == model.expert_intermediate ||
                                        model.intermediate == model.shared_intermediate);
  unused.add_for_layers(
      !is_dense && !sizes_experts,
      routes ? "no layer is dense, and experts take moe_intermediate_size" : "no layer is dense",
      {"intermediate_size"});
  unused.add_for_layers(!is_dense && (!routes || model.shared_intermediate == 0),
                        "no layer is dense", {"mlp_bias"});
}

}  // namespace

std::vector<std::string> unused_key_warnings(const Model& model, const Node& written) {
  UnusedKeys unused(written);
  for (const auto add : {add_keys_switched_off, add_keys_overruled, add_keys_of_missing_layers})
    add(model, unused);
  return unused.warnings();
}

}  // namespace xsim
