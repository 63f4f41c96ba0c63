#pragma once

#include "sim/frontend/llm/model_tensors.hpp"
#include "sim/ops/matmul/matmul.hpp"

namespace xsim {

/// One pass through the model: `tokens` new ones for each sequence, after `past` cached ones.
struct Pass {
  std::string name;
  Count tokens = 1;
  Count past = 0;
  Count steps = 1;
};

/// `task` with these sizes.
Task matmul_task(const MatmulTask& task, const Size& n, const Size& k,
                 std::vector<TensorRef> tensors);
Task row_task(VectorFunction function, const Size& rows, const Size& cols, const Size& input_pitch,
              const Size& output_pitch, std::vector<TensorRef> tensors);

/// The gains of the norms before and after a block, if the model has them.
struct BlockNorms {
  BlockNorms(ModelTensors& tensors, const std::string& block, const LayerSet& layers,
             bool has_own_input = true);

  std::string name;
  std::optional<TensorRef> input, output;
};

/// Appends the ops of some layers of a pass. `first_layer` is the first one's index in their
/// storages.
class LayerWriter {
 public:
  LayerWriter(const ModelTensors& of, const Pass& in, const std::string& group = "",
              Count first_layer = 0)
      : tensors(of),
        pass(in),
        rows(product(of.batch, in.tokens)),
        precision(of.precision),
        prefix_(in.name + '.' + group),
        first_layer_(first_layer) {}

  Op& add(const std::string& name, std::string kind, Task task);
  /// An `epilogue` takes the place of the bias.
  void project(const std::string& name, const Linear& linear, const TensorRef& input,
               const TensorRef& output, std::optional<VectorFunction> epilogue = {});
  /// Adds the matmul of a part of `linear`, after the op that quantises its input unless that
  /// `is_converted`. `task` has the rows.
  Op& multiply(const std::string& name, const Linear& linear, const Linear::Part& part,
               MatmulTask task, const TensorRef& input, const TensorRef& output,
               bool is_converted = false);
  void norm(const std::string& name, const TensorRef& gain, const TensorRef& input,
            const TensorRef& output);
  void add_to_residual(const std::string& name, const TensorRef& addend);
  /// Marks the last op as needing an exchange between chips if it is sharded.
  void needs_exchange(const std::string& name, Exchange::Of of);
  /// Appends a block's first norm, and returns the block's input.
  TensorRef start(const BlockNorms& block);
  /// Appends the ops from `projected`, a block's output, to the residual add.
  void finish(const BlockNorms& block);

  const ModelTensors& tensors;
  const Pass& pass;
  Count rows;
  /// The dtypes of the appended ops. A projection's weights have their own dtype.
  Precision precision;
  /// That of the appended ops.
  bool is_per_sequence = false;
  std::vector<Op> ops;

 private:
  std::string prefix_;
  Count first_layer_;
};

}  // namespace xsim
