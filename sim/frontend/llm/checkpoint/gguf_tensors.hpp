#pragma once

#include "sim/frontend/llm/checkpoint/checkpoint.hpp"
#include "sim/frontend/llm/checkpoint/gguf_header.hpp"

namespace xsim {

/// The tensors of a layer, or those outside the layers, by names such as "attn_q.weight".
struct GgufBlock {
  std::map<std::string, const GgufTensor*> tensors;

  [[nodiscard]] bool has(const std::string& name) const { return tensors.contains(name); }
  /// 0 if there is no such tensor. As in ggml, the axes after its last have one value.
  [[nodiscard]] Count extent(const std::string& name, std::size_t axis) const;

  [[nodiscard]] bool attends() const { return has("attn_output.weight") || has("attn_o.weight"); }
  [[nodiscard]] bool recurs() const { return has("ssm_out.weight"); }
  [[nodiscard]] bool routes() const { return has("ffn_down_exps.weight"); }
  [[nodiscard]] bool is_dense() const { return has("ffn_down.weight") && !routes(); }
};

/// A header's tensors by layer. They point into the header.
struct GgufTensors {
  /// The `further_blocks` after the layers predict further tokens, and are left out. Throws
  /// ValueError.
  GgufTensors(const GgufHeader& header, Count layer_count, Count encoder_layer_count,
              Count further_blocks);

  /// The first layer that has this tensor, or null.
  [[nodiscard]] const GgufBlock* layer_with(const std::string& name) const;
  /// Throws ValueError for a type that xsim lacks, or that does not fit its tensor's rows.
  [[nodiscard]] Checkpoint formats() const;

  GgufBlock ends;
  std::vector<GgufBlock> layers, encoder_layers;
  Count values = 0;
};

}  // namespace xsim
