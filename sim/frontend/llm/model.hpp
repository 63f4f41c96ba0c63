#pragma once

#include <string>
#include <vector>

#include "sim/base/parameters.hpp"

namespace xsim {

/// A transformer of any family.
struct Model {
  enum class Activation { gated, gelu, relu };
  enum class Norm { rms, layer };
  enum class Positions { rotary, learned };

  std::string family;
  Count layers = 0;
  Count hidden = 0;
  Count intermediate = 0;
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  Count vocabulary = 0;
  bool tied_embeddings = false;

  Activation activation = Activation::gated;
  Norm norm = Norm::rms;
  bool norms_outputs = false;
  bool norms_heads = false;
  bool norms_embedding = false;
  bool has_final_norm = true;
  bool has_attention_bias = false;
  bool has_qkv_bias = false;
  bool has_mlp_bias = false;

  Positions positions = Positions::rotary;
  Count max_positions = 0;
  Count spare_positions = 0;
  Count token_types = 0;
  Count embedding_width = 0;
  bool is_encoder = false;

  Count window = 0;
  bool uses_window = true;
  Count full_layers_first = 0;
  Count full_layer_period = 0;
  std::vector<bool> slides;

  Count experts = 0;
  Count experts_per_token = 0;
  Count expert_intermediate = 0;
  Count shared_experts = 0;
  Count dense_layers_first = 0;
  Count expert_layer_period = 1;
  std::vector<Count> dense_layers;

  Count latent_rank = 0;
  Count query_rank = 0;
  Count unrotated_dim = 0;
  Count rotated_dim = 0;
  Count value_dim = 0;

  /// Set if the model's file asks for quantised weights. xsim uses the workload's dtypes instead.
  std::optional<Node> quantization;
  /// Warnings about keys that have no effect.
  std::vector<std::string> warnings;

  [[nodiscard]] bool is_latent() const { return latent_rank > 0; }
  [[nodiscard]] Count qkv_width() const { return product(heads + 2 * kv_heads, head_dim); }
  [[nodiscard]] bool is_sliding(Count layer) const;
  [[nodiscard]] bool has_experts(Count layer) const;
  [[nodiscard]] Count sliding_layers() const;
  [[nodiscard]] Count expert_layers() const;
  /// Rows of the tables for positions and for token types.
  [[nodiscard]] Count position_rows() const {
    return (positions == Positions::learned ? max_positions + spare_positions : 0) + token_types;
  }
  /// Matrices of `hidden` x an inner width in a feed-forward block.
  [[nodiscard]] Count ffn_matrices() const { return activation == Activation::gated ? 3 : 2; }
  [[nodiscard]] Count parameters() const;
  /// Without the routed experts that a token skips.
  [[nodiscard]] Count active_parameters() const;
};

/// `model` is a bundled name, the path of a YAML model or of a Hugging Face config.json, or a map
/// of keys, which may name one of those as `extends`.
Model load_model(const Node& model);

const std::vector<Parameter>& model_parameters();

}  // namespace xsim
