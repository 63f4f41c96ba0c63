#pragma once

#include "sim/frontend/import/onnx/graph.hpp"

// The families of operators.
namespace xsim::onnx_import {

/// For an element-wise operator: the function whose instructions are most like its own.
std::optional<VectorFunction> function_of(const GraphNode& node);
/// An element-wise operator whose inputs broadcast. Others compute on their first input alone.
bool is_variadic(const GraphNode& node);

inline bool is_view(const GraphNode& node) {
  return node.is("Reshape Flatten Squeeze Unsqueeze Identity Dropout");
}
/// Each value of its result is one of its inputs'.
inline bool is_copy(const GraphNode& node) {
  return node.is(
      "Transpose Slice Pad Resize Upsample Expand Tile Trilu Gather GatherElements GatherND "
      "DepthToSpace SpaceToDepth ReverseSequence CenterCropPad Scatter ScatterND "
      "ScatterElements TensorScatter OneHot");
}
/// A copy that also streams indices, and any updates.
bool is_indexed(const GraphNode& node);
/// A Gather of whole rows that the graph's inputs choose.
bool is_lookup(const GraphNode& node);
inline bool is_product(const GraphNode& node) { return node.is("MatMul Conv ConvTranspose"); }
inline bool is_pool(const GraphNode& node) { return node.is("MaxPool AveragePool LpPool"); }
inline bool is_reduction(const GraphNode& node) {
  return node.is("GlobalAveragePool GlobalMaxPool GlobalLpPool ArgMax ArgMin") ||
         node.type.starts_with("Reduce");
}
inline bool is_recurrent(const GraphNode& node) { return node.is("LSTM GRU RNN"); }

}  // namespace xsim::onnx_import
