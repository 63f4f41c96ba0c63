#pragma once

#include "sim/frontend/import/onnx/shapes.hpp"

namespace xsim::onnx_import {

/// Adds nodes to a graph: it infers their outputs, folds constants, and keeps only the nodes that
/// take time. Its functions throw ValueError.
class GraphBuilder {
 public:
  /// With `has_one_dtype`, the user has replaced the graph's dtypes, so conversions among them go.
  GraphBuilder(Graph& into, bool has_one_dtype) : graph(into), has_one_dtype_(has_one_dtype) {}

  /// `declared` has an entry for each output: what the file says of it. An output whose shape is
  /// not known is null, but the first never is.
  Tensors add(GraphNode node, const Inferred& declared);
  /// Adds one of ONNX's own operators, in its newest form, as a part of `origin`.
  const Tensor* apply(std::string type, Tensors inputs, Attributes attributes = {});
  /// Adds a node whose outputs are set.
  void append(GraphNode node);

  const Tensor* view(const Tensor* of, Shape shape, Count offset = 0) {
    return graph.view(*of, std::move(shape), offset);
  }
  /// The last two axes change places. Kernels read either order, so it takes no time.
  const Tensor* swapped(const Tensor& of);
  const Tensor* scalar(double value, Element type) {
    return graph.add({{}, type, true, Numbers{value}});
  }
  /// The weights that are packed into `bytes`: the same tensor each time.
  const Tensor* unpacked(const Tensor& bytes, Shape shape, Element type);
  /// `of` itself if `addend` is null.
  const Tensor* plus(const Tensor* of, const Tensor* addend) {
    return addend != nullptr ? apply("Add", {of, addend}) : of;
  }

  Graph& graph;
  /// The node of the file that is being added.
  Origin origin;

 private:
  /// The input that the node passes on unchanged, or null.
  [[nodiscard]] const Tensor* passed_input(const GraphNode& node, const Tensor& result) const;

  Tensors add_new(GraphNode node, const Inferred& declared, bool is_constant);

  bool has_one_dtype_;
  /// By `constant_key`.
  std::map<std::string, Tensors> constants_;
};

inline Attribute integers(std::vector<Count> values) { return {.integers = std::move(values)}; }

}  // namespace xsim::onnx_import
