#pragma once

#include "sim/frontend/import/onnx/graph.hpp"

namespace xsim::onnx_import {

/// Nodes that run as one kernel: any node, and the element-wise ones that follow it.
struct FusedNodes {
  std::vector<GraphNode> nodes;
  /// For a product: what stands for the later nodes, and the tensor that it adds.
  std::optional<VectorFunction> epilogue{};
  const Tensor* addend = nullptr;
};

/// Whether element-wise nodes can follow it in a PointwiseTask.
bool starts_chain(const GraphNode& node);

/// In an order in which they can run.
std::vector<FusedNodes> fuse_nodes(const Graph& graph);

}  // namespace xsim::onnx_import
