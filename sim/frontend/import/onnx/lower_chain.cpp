#include <algorithm>

#include "sim/frontend/import/onnx/lowering.hpp"
#include "sim/frontend/import/onnx/operators.hpp"
#include "sim/ops/pointwise/pointwise.hpp"

namespace xsim::onnx_import {
namespace {

/// The inputs that a node streams. Scalars, such as a Clip's bounds, stay in registers.
Tensors streamed_inputs(const GraphNode& node) {
  if (!is_variadic(node)) return {&node.input(0)};
  Tensors inputs = node.inputs;
  const Tensor* largest = std::ranges::max(inputs, {}, &Tensor::size);
  std::erase_if(inputs, [&](const Tensor* input) {
    return input != largest && input->size() == 1 && (input->is_constant || largest->size() > 1);
  });
  return inputs;
}

class Chain {
 public:
  Chain(const FusedNodes& kernel, OpWriter& writer)
      : writer_(writer), task_{kernel.nodes.front().output().size()} {
    std::map<const Tensor*, std::size_t> own_reads;
    for (const GraphNode& node : kernel.nodes) {
      for (const Tensor* input : streamed_inputs(node)) add_input(*input, own_reads);
      for (const Tensor* input : node.inputs) {
        if (input != nullptr && own_reads.contains(input->root())) ++own_reads[input->root()];
      }
      own_reads[node.output().root()] = 0;
    }
    Tensors outputs;
    for (const GraphNode& node : kernel.nodes) {
      const Tensor& result = node.output();
      const std::size_t term = terms_[key_of(result)] = add_node(node);
      const std::size_t reads = writer.readers.count(result);
      if (reads > 0 && reads == own_reads.at(result.root())) continue;
      task_.outputs.push_back(term);
      outputs.push_back(&result);
    }
    tensors_.insert(tensors_.begin(), outputs.begin(), outputs.end());
  }

  void write(const char* kind) {
    writer_.open(kind, task_.dtype_of(task_.outputs.back()));
    writer_.add(task_, tensors_);
  }

 private:
  using Key = std::tuple<const Tensor*, Count, Count>;
  static Key key_of(const Tensor& tensor) { return {tensor.root(), tensor.offset, tensor.size()}; }

  /// A copy reads no more values than it writes.
  void add_input(const Tensor& tensor, const std::map<const Tensor*, std::size_t>& results) {
    if (results.contains(tensor.root()) || terms_.contains(key_of(tensor))) return;
    terms_[key_of(tensor)] = task_.inputs.size();
    task_.inputs.push_back(
        {checked_size(std::min(tensor.size(), task_.values)), writer_.dtype(tensor)});
    tensors_.push_back(&tensor);
  }

  static Count checked_size(Count values) {
    if (values < 1) throw ValueError("an input is empty, and its result is not");
    return values;
  }

  /// The term, broadcast and with at least the width of `dtype`.
  std::size_t widened(const Tensor& tensor, Dtype dtype) {
    const std::size_t term = terms_.at(key_of(tensor));
    const bool is_short = term < task_.inputs.size() && task_.inputs[term].values < task_.values;
    const bool dequantises = is_narrow(tensor.type) && task_.dtype_of(term) != dtype;
    if (!is_short && !dequantises) return term;
    return task_.add({.left = term, .dtype = dequantises ? dtype : task_.dtype_of(term)});
  }

  std::size_t add_node(const GraphNode& node) {
    using enum VectorFunction;
    const Tensors inputs = streamed_inputs(node);
    const Dtype dtype = writer_.dtype(node.output());
    VectorFunction function = function_of(node).value_or(convert);
    std::size_t term = widened(*inputs.front(), dtype);
    if (function == convert && task_.dtype_of(term) == dtype) return term;
    // A division by a scalar is a multiplication.
    if (inputs.size() == 1)
      return task_.add({function == divide ? multiply : function, term, term, dtype});
    for (const Tensor* other : std::span(inputs).subspan(1))
      term = task_.add({function, term, widened(*other, dtype), dtype});
    return term;
  }

  OpWriter& writer_;
  PointwiseTask task_;
  Tensors tensors_;
  std::map<Key, std::size_t> terms_;
};

}  // namespace

void lower_chain(const FusedNodes& kernel, OpWriter& writer) {
  const bool rotates = function_of(kernel.nodes.front()) == VectorFunction::rope;
  Chain(kernel, writer).write(rotates ? "rope" : "elementwise");
}

}  // namespace xsim::onnx_import
