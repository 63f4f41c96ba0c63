#pragma once

#include <memory>

#include "sim/frontend/llm/shard.hpp"

namespace xsim {

/// The attention or the feed-forward half of some alike layers. It allocates its tensors when it is
/// made.
class Block {
 public:
  virtual ~Block() = default;

  /// More than one stage only if its layers differ in what a pass makes of them. `group` starts
  /// the names of its ops.
  [[nodiscard]] virtual std::vector<Stage> stages(const Pass& pass,
                                                  const std::string& group) const = 0;
  /// Adds its part to the sizes of one chip and one micro-batch.
  virtual void count(const Pass& last, LlmSizes& sizes) const = 0;
  /// Adds its part to a layer that is one kernel. Throws ValueError if it cannot be.
  virtual void fuse(const Pass& /*pass*/, LayerTask& /*layer*/,
                    std::vector<Tensor>& /*tensors*/) const {
    refuse_fusion();
  }

 protected:
  [[noreturn]] static void refuse_fusion() {
    throw ValueError(
        "fusion: layer needs a model like Llama, whose whole cache is attended to, on one chip; "
        "take epilogues");
  }
};

/// `window` is 0 if it does not slide.
std::unique_ptr<Block> make_attention(Shard& shard, Count layers, Count window);
std::unique_ptr<Block> make_latent_attention(Shard& shard, Count layers);
std::unique_ptr<Block> make_dense_ffn(Shard& shard, Count layers);
std::unique_ptr<Block> make_experts(Shard& shard, Count layers);

/// The mean number of experts that `tokens` reach in a layer, over `draws` seeded routings.
double experts_reached(Count tokens, Count experts, Count per_token, Count draws, Count seed);

}  // namespace xsim
