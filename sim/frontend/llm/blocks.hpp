#pragma once

#include <memory>

#include "sim/frontend/llm/layer_writer.hpp"

namespace xsim {

/// The attention or the feed-forward half of some alike layers. It declares its storages when it is
/// made.
class Block {
 public:
  virtual ~Block() = default;

  /// More than one stage only if its layers differ in what a pass makes of them. `group` starts
  /// the names of its ops.
  [[nodiscard]] virtual std::vector<Stage> stages(const Pass& pass,
                                                  const std::string& group) const = 0;
  /// What its layers together add to the KV cache with each token.
  [[nodiscard]] virtual Count kv_bytes_per_token() const { return 0; }
};

/// `window` is 0 if it does not slide.
std::unique_ptr<Block> make_attention(ModelTensors& tensors, Count layers, Count window);
std::unique_ptr<Block> make_latent_attention(ModelTensors& tensors, Count layers);
std::unique_ptr<Block> make_dense_ffn(ModelTensors& tensors, Count layers);
std::unique_ptr<Block> make_experts(ModelTensors& tensors, Count layers);

/// The mean number of experts that `tokens` reach in a layer, over `draws` seeded routings.
double experts_reached(Count tokens, Count experts, Count per_token, Count draws, Count seed);

}  // namespace xsim
