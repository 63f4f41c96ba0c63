#pragma once

#include <set>

#include "sim/frontend/llm/model_formats.hpp"

namespace xsim {

/// Layers that have the same block, in the same formats as the `first` of them.
struct LayerSet {
  Count count = 1;
  Count first = 0;
  PipelinePlace place = PipelinePlace::spread;
};

/// One of the matrices that a checkpoint has for a projection.
struct MatrixSpec {
  MatrixRole role;
  Size n;
  bool has_bias = false;
};

/// A projection's weights, for each of some layers. Matrices of one format are joined.
struct Linear {
  struct Part {
    /// What follows the projection's name in that of the part; empty if there is only one.
    std::string suffix;
    Size n;
    MatrixFormat format;
    TensorRef weights{};
    std::optional<TensorRef> bias{};
    /// Where its input lies once it is quantised.
    std::optional<TensorRef> input{};
  };

  Size n = 0;
  Size k = 1;
  std::vector<Part> parts{};
};

/// What the blocks of a model have declared so far.
struct Inventory {
  Count parameters = 0;
  /// Those of the experts that a token skips.
  Count skipped_parameters = 0;
  /// Of one replica.
  Count pruned_bytes = 0;
  std::vector<WeightPart> weights{};
  std::set<std::string> notes{};
};

/// Declares the storages of a model for one micro-batch. An encoder-decoder has two of these.
class ModelTensors {
 public:
  ModelTensors(const Model& whole, const LlmRequest& asked, const ModelFormats& chosen,
               Location place, StorageList& storages, Inventory& inventory);

  TensorRef add(Storage storage) { return storages_->add(std::move(storage)); }
  /// `rows` is the most that it is given at once, by default those of the prompts. With `experts`,
  /// each has a projection of its own.
  Linear linear(const std::string& name, const std::vector<MatrixSpec>& matrices, const Size& k,
                const LayerSet& layers, Count rows = 0, Count experts = 0);
  /// Parameters that have the activations' dtype.
  TensorRef gains(const std::string& name, std::vector<Size> shape, const LayerSet& layers);
  /// The gains of one of the model's norms.
  TensorRef norm_gains(const std::string& name, const LayerSet& layers) {
    const bool has_bias = model.norm == Model::Norm::layer && model.has_norm_bias;
    return gains(name, {has_bias ? 2 : 1, model.hidden}, layers);
  }
  /// A row of ones, for a norm without gains.
  TensorRef ones(Count width) { return activations("ones", {width}); }
  TensorRef activations(const std::string& name, std::vector<Size> shape) {
    return add({name, std::move(shape), precision.activations});
  }
  /// Room for `width` values of each token of the prompts.
  TensorRef per_token(const std::string& name, const Size& width) {
    return activations(name, {batch, request.prompt_tokens, width});
  }

  /// The bytes of `values` activations.
  [[nodiscard]] Size bytes(const Size& values) const {
    return values * row_bytes(precision.activations, 1);
  }
  [[nodiscard]] Count prompt_rows() const { return product(batch, request.prompt_tokens); }
  [[nodiscard]] Count context() const {
    return request.cached_tokens + request.prompt_tokens + request.output_tokens - 1;
  }

  const Model& model;
  LlmRequest request;
  const ModelFormats& formats;
  Precision precision;
  Location where;
  /// Sequences in a micro-batch of one replica.
  Count batch;
  Size heads;
  /// What every block reads and writes.
  TensorRef residual, normed, projected;
  /// Each token's embeddings for all layers, if the model has such.
  TensorRef layer_inputs;

 private:
  [[nodiscard]] std::vector<MatrixSpec> known_matrices(const std::vector<MatrixSpec>& matrices,
                                                       Count layer) const;
  MatrixFormat format_of(const std::string& name, MatrixRole role, Count k, Count layer);
  void count(const WeightPart& part, Count values, Count experts);
  void count_matrix(const MatrixSpec& matrix, const MatrixFormat& format, Count k,
                    const LayerSet& layers, Count experts);
  void count_gains(Count values, Count experts = 0);

  StorageList* storages_;
  Inventory* inventory_;
};

}  // namespace xsim
