#pragma once

#include "sim/frontend/llm/layer_writer.hpp"

namespace xsim {

/// What comes before the layers, from tokens, an image or sound to the first residual.
class ModelInput {
 public:
  /// The encoder of an encoder-decoder takes the `shared_table` of its decoder, or else sound.
  explicit ModelInput(ModelTensors& tensors, const Linear* shared_table = nullptr);

  [[nodiscard]] std::vector<Op> ops(const Pass& pass, const std::string& prefix) const;
  /// It has no parts unless the model takes tokens.
  [[nodiscard]] const Linear& table() const { return table_; }

 private:
  /// One of the convolutions that make tokens.
  struct Convolution {
    std::string name;
    ImageWindow window;
    Linear filters;
    TensorRef input, output;
    std::optional<VectorFunction> epilogue;
  };

  /// The embeddings for each layer: a table's rows plus a projection of the token.
  struct LayerInputs {
    Linear table, projection;
    TensorRef gain, projected;
  };

  void declare_convolutions(ModelTensors& tensors);
  void declare_layer_inputs(ModelTensors& tensors);
  void add_layer_inputs(LayerWriter& first, const LayerInputs& inputs) const;

  const ModelTensors& tensors_;
  Linear table_;
  std::optional<Linear> widen_;
  std::optional<LayerInputs> layer_inputs_;
  std::vector<Convolution> convolutions_;
  TensorRef positions_, gain_;
};

/// What follows the layers. It takes only one token of each sequence.
class ModelHead {
 public:
  ModelHead(ModelTensors& tensors, const Linear& table);

  [[nodiscard]] std::vector<Op> ops(const Pass& pass) const;
  [[nodiscard]] Dtype dtype() const { return precision_.weights; }

 private:
  const ModelTensors& tensors_;
  /// From the final norm on.
  Precision precision_;
  std::optional<Linear> narrow_, head_;
  TensorRef gain_, narrowed_, result_;
  /// The head's input, if its dtype is not the layers'.
  std::optional<TensorRef> converted_;
};

}  // namespace xsim
