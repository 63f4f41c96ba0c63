#pragma once

#include <memory>

#include "sim/frontend/llm/layer_writer.hpp"

namespace xsim {

/// The attention or the feed-forward half of a group of identical layers. The constructor declares
/// its storages.
class Block {
 public:
  virtual ~Block() = default;

  /// Returns several stages only if the layers do different work in this pass. `group` prefixes the
  /// op names.
  [[nodiscard]] virtual std::vector<Stage> stages(const Pass& pass,
                                                  const std::string& group) const = 0;
  /// What its layers together add to the KV cache with each token.
  [[nodiscard]] virtual Count kv_bytes_per_token() const { return 0; }
};

/// `window` is the sliding window's length, or 0 for none.
std::unique_ptr<Block> make_attention(ModelTensors& tensors, Count layers, Count window);
std::unique_ptr<Block> make_latent_attention(ModelTensors& tensors, Count layers);
std::unique_ptr<Block> make_dense_ffn(ModelTensors& tensors, Count layers);
std::unique_ptr<Block> make_experts(ModelTensors& tensors, Count layers);

/// The mean number of experts that `tokens` reach in a layer, over `draws` seeded routings.
double experts_reached(Count tokens, Count experts, Count per_token, Count draws, Count seed);

}  // namespace xsim
