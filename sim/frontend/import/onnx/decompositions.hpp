#pragma once

#include "sim/frontend/import/onnx/builder.hpp"

// Operators that are written as simpler ones, which fusion then joins again. Each function returns
// the node's first outputs, or nothing if the node is not one of its own. They throw ValueError.
namespace xsim::onnx_import {

std::optional<Tensors> decompose_fused(const GraphNode& node, GraphBuilder& builder);
std::optional<Tensors> decompose_quantised(const GraphNode& node, GraphBuilder& builder);
std::optional<Tensors> decompose_attention(const GraphNode& node, GraphBuilder& builder);
std::optional<Tensors> decompose_einsum(const GraphNode& node, GraphBuilder& builder);

inline std::optional<Tensors> decompose(const GraphNode& node, GraphBuilder& builder) {
  for (const auto family :
       {decompose_fused, decompose_quantised, decompose_attention, decompose_einsum}) {
    if (std::optional<Tensors> outputs = family(node, builder)) return outputs;
  }
  return std::nullopt;
}

}  // namespace xsim::onnx_import
