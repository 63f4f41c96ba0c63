#pragma once

#include <string>
#include <vector>

#include "sim/base/dtype.hpp"
#include "sim/base/node.hpp"
#include "sim/base/sparsity.hpp"

namespace xsim {

/// What a matrix of a model does. Those outside the layers come first, up to `head`. Then each
/// block's follow each other.
enum class MatrixRole {
  embedding,
  layer_embedding,
  layer_projection,
  head,
  /// Small gates and convolutions, which no scheme quantises.
  other,
  query,
  key,
  value,
  attention_out,
  query_down,
  query_up,
  kv_down,
  kv_up,
  key_up,
  index_query,
  index_key,
  index_weights,
  mixer_in,
  mixer_out_gate,
  mixer_gates,
  mixer_beta,
  mixer_coefficients,
  mixer_step,
  mixer_out,
  gate,
  up,
  down,
  expert_gate,
  expert_up,
  expert_down,
  shared_gate,
  shared_up,
  shared_down,
  latent_in,
  latent_out,
  router,
  cross_query,
  cross_key,
  cross_value,
  cross_out,
  layer_input_gate,
  layer_input_out
};

constexpr std::array<std::string_view, 42> matrix_role_names{"embedding",
                                                             "layer_embedding",
                                                             "layer_projection",
                                                             "head",
                                                             "other",
                                                             "query",
                                                             "key",
                                                             "value",
                                                             "attention_out",
                                                             "query_down",
                                                             "query_up",
                                                             "kv_down",
                                                             "kv_up",
                                                             "key_up",
                                                             "index_query",
                                                             "index_key",
                                                             "index_weights",
                                                             "mixer_in",
                                                             "mixer_out_gate",
                                                             "mixer_gates",
                                                             "mixer_beta",
                                                             "mixer_coefficients",
                                                             "mixer_step",
                                                             "mixer_out",
                                                             "gate",
                                                             "up",
                                                             "down",
                                                             "expert_gate",
                                                             "expert_up",
                                                             "expert_down",
                                                             "shared_gate",
                                                             "shared_up",
                                                             "shared_down",
                                                             "latent_in",
                                                             "latent_out",
                                                             "router",
                                                             "cross_query",
                                                             "cross_key",
                                                             "cross_value",
                                                             "cross_out",
                                                             "layer_input_gate",
                                                             "layer_input_out"};

/// Some matrices count as another, unless a checkpoint gives them a format of their own.
constexpr MatrixRole general_role(MatrixRole role) {
  using enum MatrixRole;
  switch (role) {
    case layer_embedding: return embedding;
    case key_up: return kv_up;
    case mixer_out_gate: return mixer_in;
    case mixer_beta: return mixer_gates;
    case cross_query: return query;
    case cross_key: return key;
    case cross_value: return value;
    case cross_out: return attention_out;
    case layer_projection:
    case index_weights:
    case layer_input_gate:
    case layer_input_out: return other;
    default: return role;
  }
}

/// How a matrix is stored and multiplied.
struct MatrixFormat {
  Dtype weights = Dtype::bf16;
  /// Set if its input is quantised first.
  std::optional<Dtype> input{};
  Sparsity sparsity{};

  bool operator==(const MatrixFormat& other) const {
    return weights == other.weights && input == other.input &&
           sparsity.kept == other.sparsity.kept && sparsity.block == other.sparsity.block;
  }
};

/// The formats that a checkpoint gives its matrices. One without any is not quantised.
struct Checkpoint {
  using Formats = std::array<std::optional<MatrixFormat>, matrix_role_names.size()>;

  /// Layers are matched with a checkpoint's modules one by one, so their number has a limit.
  static constexpr Count max_layers = 4096;

  std::string scheme;
  /// The embedding and the head.
  Formats ends{};
  std::vector<Formats> layers{};
  std::vector<std::string> notes{};
  /// Of an encoder-decoder's encoder, if they are not those of its decoder.
  std::vector<Formats> encoder_layers{};

  /// The layers repeat in a model that was given more of them.
  [[nodiscard]] const std::optional<MatrixFormat>& of(MatrixRole role, Count layer) const {
    const Formats& formats = role <= MatrixRole::head ? ends : layers[layer % layers.size()];
    return formats.at(static_cast<std::size_t>(role));
  }
};

/// Applies a `quantization_config`, or what an hf_quant_config.json has, to the modules that a
/// family names. Throws InputError, also for a scheme that xsim does not know.
Checkpoint read_quantization(const Node& config, const Node& modules, Count layers);
/// The dtype of the KV cache, if it names one.
std::optional<Dtype> kv_dtype_in(const Node& config);

}  // namespace xsim
