#pragma once

#include "sim/frontend/llm/layer_writer.hpp"

namespace xsim {

/// The part of a sparse attention layer that picks each query's keys, from a small cache of its
/// own.
class KeyIndexer {
 public:
  KeyIndexer(ModelTensors& tensors, const LayerSet& layers);

  /// `input` is the block's, and `query_latents` what its queries are made from. While every query
  /// may take all its keys, only the cache is written.
  void write(LayerWriter& layer, const TensorRef& input, const TensorRef& query_latents) const;

 private:
  Linear key_, query_, weights_;
  TensorRef gain_, cache_, keys_, queries_, head_weights_, scores_;
};

}  // namespace xsim
