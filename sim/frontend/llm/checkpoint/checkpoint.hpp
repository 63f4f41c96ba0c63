#pragma once

#include <string>
#include <vector>

#include "sim/base/dtype.hpp"
#include "sim/base/node.hpp"
#include "sim/base/sparsity.hpp"

namespace xsim {

/// What a matrix of a model does. Those of a layer's mixer come before `gate`, and those of its
/// feed-forward block from there on.
enum class MatrixRole {
  embedding,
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
  index_query,
  index_key,
  mixer_in,
  mixer_gates,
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
  router
};

constexpr std::array<std::string_view, 30> matrix_role_names{
    "embedding",   "head",        "other",         "query",
    "key",         "value",       "attention_out", "query_down",
    "query_up",    "kv_down",     "kv_up",         "index_query",
    "index_key",   "mixer_in",    "mixer_gates",   "mixer_coefficients",
    "mixer_step",  "mixer_out",   "gate",          "up",
    "down",        "expert_gate", "expert_up",     "expert_down",
    "shared_gate", "shared_up",   "shared_down",   "latent_in",
    "latent_out",  "router"};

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
