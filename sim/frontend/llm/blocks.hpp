#pragma once

#include <memory>

#include "sim/frontend/llm/layer_writer.hpp"

namespace xsim {

/// The mixer or the feed-forward half of a set of identical layers. The constructor declares
/// its storages.
class Block {
 public:
  virtual ~Block() = default;

  /// Returns several stages only if the layers do different work in this pass. `group` prefixes the
  /// op names.
  [[nodiscard]] virtual std::vector<Stage> stages(const Pass& pass,
                                                  const std::string& group) const = 0;
  /// Adds what its layers keep for each token or sequence.
  virtual void add_kept_bytes(LlmSizes& /*sizes*/) const {}
};

/// With a `cache_owner`, which is an earlier result for one layer, it has no keys or values of its
/// own.
std::unique_ptr<Block> make_attention(ModelTensors& tensors, const LayerSet& layers, bool is_local,
                                      bool is_rotary, const Block* cache_owner);
std::unique_ptr<Block> make_latent_attention(ModelTensors& tensors, const LayerSet& layers);
/// `encoded` has the encoder's result, so many `source_tokens` of each sequence.
std::unique_ptr<Block> make_cross_attention(ModelTensors& tensors, const LayerSet& layers,
                                            const TensorRef& encoded, Count source_tokens);
std::unique_ptr<Block> make_recurrence(ModelTensors& tensors, const LayerSet& layers);
std::unique_ptr<Block> make_dense_ffn(ModelTensors& tensors, const LayerSet& layers, Count width);
/// Adds each token's embedding for the layer, times a gate, to the residual.
std::unique_ptr<Block> make_layer_input(ModelTensors& tensors, const LayerSet& layers);
std::unique_ptr<Block> make_experts(ModelTensors& tensors, const LayerSet& layers);

}  // namespace xsim
