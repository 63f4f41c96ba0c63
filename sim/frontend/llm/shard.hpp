#pragma once

#include "sim/frontend/llm/llm_builder.hpp"

namespace xsim {

/// A projection's weights, for each of some layers.
struct Linear {
  Count n = 1;
  Count k = 1;
  Dtype dtype = Dtype::bf16;
  Tensor weights;
  std::optional<Tensor> bias;
};

/// What one chip of a tensor-parallel group holds of a model for one micro-batch, and where.
class Shard {
 public:
  /// The kinds of tensor, whose bytes are counted apart.
  enum Use { layer_weights, first_weights, last_weights, cache, activations, uses };

  Shard(const Model& whole, const LlmRequest& asked, const Precision& formats, Location place);

  Tensor allocate(Use use, Count size, Count layers = 1);
  /// A quantised projection of each of `layers`.
  Linear linear(Count n, Count k, Count layers, bool has_bias = false) {
    return linear(layer_weights, precision, n, k, layers, has_bias);
  }
  Linear linear(Use use, const Precision& formats, Count n, Count k, Count layers = 1,
                bool has_bias = false);
  Tensor gain(Use use, Count layers = 1) {
    return allocate(use, bytes(model.hidden) * (model.norm == Model::Norm::layer ? 2 : 1), layers);
  }
  /// Room for `width` values of each token of the prompts.
  Tensor rows_of(Count width) {
    return allocate(activations, product(batch, request.prompt_tokens, bytes(width)));
  }

  [[nodiscard]] Count bytes(Count values) const { return row_bytes(precision.activations, values); }
  [[nodiscard]] Count held(Use use) const { return held_.at(use); }
  [[nodiscard]] Count used() const { return memory_.used(); }
  /// This chip's share of a width that a matmul sums over.
  [[nodiscard]] Count share_of(Count width) const;
  [[nodiscard]] Count context() const {
    return request.cached_tokens + request.prompt_tokens + request.output_tokens - 1;
  }

  Model model;
  LlmRequest request;
  Precision precision;
  Location where;
  /// Of a micro-batch.
  Count batch;
  Count heads;
  Count kv_heads;
  /// What every block reads and writes.
  Tensor residual, normed, projected;

 private:
  Allocator memory_;
  std::array<Count, uses> held_{};
};

/// One pass through the model: `tokens` new ones for each sequence, after `past` cached ones.
struct Pass {
  std::string name;
  Count tokens = 1;
  Count past = 0;
  Count steps = 1;
};

/// Appends the ops of some layers of a pass. These follow `first_layer` others in their tensors.
class LayerWriter {
 public:
  LayerWriter(const Shard& of, const Pass& in, const std::string& group = "", Count first_layer = 0)
      : shard(of),
        pass(in),
        rows(product(of.batch, in.tokens)),
        precision(of.precision),
        prefix_(in.name + '.' + group),
        first_layer_(first_layer) {}

  Op& add(const std::string& name, std::string kind, Task task);
  /// An `epilogue` takes the place of the bias.
  void project(const std::string& name, const Linear& linear, const Tensor& input,
               const Tensor& output, std::optional<VectorFunction> epilogue = {});
  void norm(const std::string& name, const Tensor& gain, const Tensor& input, const Tensor& output);
  void add_to_residual(const std::string& name, const Tensor& addend);
  void exchange(const std::string& name, const CollectiveTask& task, const Tensor& values);
  /// The end of a block: its last projection, and all from there to the residual.
  void finish(const std::string& name, const std::string& block, const Linear& linear,
              const Tensor& input, const Tensor& gain);
  /// The same from `projected` on.
  void finish(const std::string& block, const Tensor& gain);

  const Shard& shard;
  const Pass& pass;
  Count rows;
  /// Of the ops that it appends. A projection's weights have their own dtype.
  Precision precision;
  std::vector<Op> ops;

 private:
  std::string prefix_;
  Count first_layer_;
};

}  // namespace xsim
