#pragma once

#include <string>
#include <vector>

#include "sim/base/parameters.hpp"
#include "sim/frontend/llm/checkpoint/checkpoint.hpp"

namespace xsim {

/// A model of any family. model_keys.cpp says what each field means.
struct Model {
  enum class Activation { gated, gelu, relu };
  enum class Norm { rms, layer };
  enum class HeadGains { shared, own, none };
  enum class Positions { rotary, learned, relative, alibi, none };
  enum class Head { logits, score, pooler, none };
  enum class Recurrence { none, mamba, mamba2, gated_delta };
  /// What mixes the tokens in a layer. Local attention has a sliding window, or chunks.
  enum class Mixer { full, local, recurrent, none };
  enum class Ffn { dense, experts, none };

  std::string family;
  Count layers = 0;
  Count hidden = 0;
  Count intermediate = 0;
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  Count vocabulary = 0;
  Count embedding_width = 0;
  bool tied_embeddings = false;

  std::vector<std::string> architectures;
  Head head = Head::logits;
  Count labels = 0;
  bool has_head_bias = false;
  bool is_encoder = false;
  bool is_bidirectional = false;

  Activation activation = Activation::gated;
  Norm norm = Norm::rms;
  bool has_norm_bias = true;
  bool norms_inputs = true;
  bool shares_norm = false;
  bool norms_outputs = false;
  bool norms_heads = false;
  HeadGains head_gains = HeadGains::shared;
  bool norms_values = false;
  bool norms_embedding = false;
  bool has_final_norm = true;
  bool has_attention_bias = false;
  bool has_qkv_bias = false;
  bool has_key_bias = true;
  bool has_mlp_bias = false;
  bool gates_attention = false;
  bool has_sinks = false;

  Positions positions = Positions::rotary;
  double rotary_share = 1;
  Count unrotated_period = 0;
  std::vector<bool> rotates;
  Count max_positions = 0;
  Count spare_positions = 0;
  Count position_buckets = 0;
  Count token_types = 0;

  Count window = 0;
  Count chunk = 0;
  bool uses_window = true;
  Count full_layers_first = 0;
  Count full_layer_period = 0;
  std::optional<Count> sliding_layers_end;
  bool is_last_layer_full = false;
  std::vector<Mixer> mixers;
  std::optional<Node> layer_shapes;
  Count full_head_dim = 0;
  Count full_kv_heads = 0;
  bool full_values_are_keys = false;
  Count cacheless_layers = 0;
  bool widens_cacheless_ffn = false;
  Count layer_input_width = 0;
  Count layer_input_vocabulary = 0;

  Count experts = 0;
  Count experts_per_token = 0;
  Count expert_intermediate = 0;
  Count expert_width = 0;
  Count shared_experts = 0;
  Count shared_intermediate = 0;
  bool gates_shared_experts = false;
  bool has_expert_bias = false;
  bool norms_branches = false;
  Count dense_layers_first = 0;
  Count expert_layer_period = 1;
  std::optional<Count> expert_layer_offset;
  std::vector<Count> dense_layers;

  Count latent_rank = 0;
  Count query_rank = 0;
  Count unrotated_dim = 0;
  Count rotated_dim = 0;
  Count value_dim = 0;
  Count picked_keys = 0;
  Count index_heads = 0;
  Count index_dim = 0;

  Recurrence recurrence = Recurrence::none;
  Count attention_period = 0;
  std::optional<Count> attention_offset;
  /// A letter for each layer, if each has one block.
  std::string pattern;
  Count state_size = 0;
  Count state_heads = 0;
  Count state_head_dim = 0;
  Count state_groups = 0;
  Count expansion = 0;
  Count mamba_channels = 0;
  Count step_rank = 0;
  Count conv_taps = 0;
  bool has_conv_bias = true;
  bool has_mixer_bias = false;
  bool norms_coefficients = false;
  bool norms_scan = true;
  bool recurs_in_parallel = false;
  Dtype state_dtype = Dtype::fp32;

  Count encoder_layers = 0;
  Count encoder_heads = 0;
  Count encoder_intermediate = 0;
  Count mel_bins = 0;
  Count source_positions = 0;
  Count patch = 0;
  Count image_size = 0;
  Count image_channels = 0;
  bool has_patch_bias = true;

  std::optional<Node> quantization;
  /// The family's names for the matrices, which `quantization` refers to.
  Node modules;
  /// Set by a GGUF file, with the values of its tensors.
  std::optional<Checkpoint> checkpoint;
  std::optional<Count> stored_parameters;
  /// Whether a quantised checkpoint keeps the rest in fp16.
  bool is_fp16 = false;
  std::vector<std::string> notes;
  /// Warnings about keys that have no effect.
  std::vector<std::string> warnings;

  [[nodiscard]] bool is_latent() const { return latent_rank > 0; }
  [[nodiscard]] bool generates() const { return head == Head::logits && !is_bidirectional; }
  /// The tokens up to its own that a query of a local layer may see; 0 if there are no such layers.
  [[nodiscard]] Count local_reach() const;
  /// Whether full layers have other shapes than local ones.
  [[nodiscard]] bool has_own_full_shape() const {
    return full_head_dim != head_dim || full_kv_heads != kv_heads || full_values_are_keys;
  }
  [[nodiscard]] Mixer mixer_of(Count layer) const;
  /// Whether it has a recurrent block beside its attention.
  [[nodiscard]] bool recurs_beside(Count layer) const;
  [[nodiscard]] Ffn ffn_of(Count layer) const;
  [[nodiscard]] bool is_rotary(Count layer) const;
  /// Whether it reads the KV cache of an earlier layer.
  [[nodiscard]] bool is_cacheless(Count layer) const { return layer >= layers - cacheless_layers; }
  /// The layer whose cache those with this mixer read; -1 if there is none.
  [[nodiscard]] Count cache_owner(Mixer mixer) const;
  [[nodiscard]] bool has(Mixer mixer) const;
  [[nodiscard]] bool has(Ffn ffn) const;
  /// Rows of the tables for positions and for token types.
  [[nodiscard]] Count position_rows() const {
    return (positions == Positions::learned ? max_positions + spare_positions : 0) + token_types;
  }
  /// Empty unless so many tokens pass its learned positions.
  [[nodiscard]] std::string position_warning(Count tokens) const;
  /// The tokens of an input, if it is an image or a stretch of sound, and else 0.
  [[nodiscard]] Count fixed_tokens() const;
  /// The encoder of an encoder-decoder, as a model of its own.
  [[nodiscard]] Model encoder() const;
};

/// `model` is a bundled name; the path of a YAML model, a Hugging Face config.json, a GGUF file or
/// a model's folder; a name in the Hugging Face cache; or a map of keys, which may name one of
/// those as `extends`, or hold a config.json's keys there.
Model load_model(const Node& model);

/// The model of these keys, which have xsim's own names.
Model model_of_keys(const Node& keys);

/// A warning for each key of `written` that describes a part which the model lacks.
std::vector<std::string> unused_key_warnings(const Model& model, const Node& written);

const Schema<Model>& model_schema();
inline const std::vector<Parameter>& model_parameters() { return model_schema().parameters(); }

}  // namespace xsim
