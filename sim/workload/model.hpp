#pragma once

#include "sim/core/parameters.hpp"

namespace xsim {

/// A Llama-style decoder.
struct Model {
  std::size_t family = 0;
  Count layers = 0;
  Count hidden = 0;
  Count intermediate = 0;
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  Count vocabulary = 0;
  bool tied_embeddings = false;

  [[nodiscard]] Count qkv_width() const { return product(heads + 2 * kv_heads, head_dim); }
  [[nodiscard]] Count parameters() const;
};

/// `model` is a bundled name, the path of a YAML model or of a Hugging Face config.json, or a map
/// of keys, which may name one of those as `extends`.
Model load_model(const Node& model);

/// Removes the keys of a Hugging Face config that do not bear on the simulation.
Node without_foreign_keys(Node config);

const std::vector<Parameter>& model_parameters();

}  // namespace xsim
