#pragma once

#include "sim/frontend/llm/blocks.hpp"

namespace xsim {

/// The layers of a model, or of its encoder. Layers with the same block in the same formats share
/// its ops.
class LayerStack {
 public:
  /// The result of the encoder that each layer attends to.
  struct Source {
    TensorRef encoded;
    Count tokens = 1;
  };

  LayerStack(ModelTensors& tensors, const std::string& prefix,
             const std::optional<Source>& source = {});

  /// Appends the layers' stages to `phase`, and returns the order in which they run. Identical
  /// layers form one stage.
  std::vector<LayerLoop> add_stages(const Pass& pass, Phase& phase) const;
  void add_kept_bytes(LlmSizes& sizes) const;

 private:
  struct Group {
    std::unique_ptr<Block> block;
    /// Distinguishes its op names from those of other groups.
    std::string name;
  };
  struct Kind;

  template <class KindOf, class Make>
  void add_groups(const ModelTensors& tensors, const std::string& prefix, KindOf kind_of,
                  Make make);

  std::vector<Group> groups_;
  /// The groups of each layer's blocks.
  std::vector<std::vector<std::size_t>> layers_;
};

}  // namespace xsim
