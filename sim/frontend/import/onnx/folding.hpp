#pragma once

#include "sim/frontend/import/onnx/graph.hpp"

namespace xsim::onnx_import {

/// The values of one of a node's outputs, if they are few and follow from shapes and small
/// constants. `earlier` are the outputs before it. Throws ValueError.
std::optional<Numbers> fold(const GraphNode& node, const Tensor& result,
                            std::span<const Tensor* const> earlier);

}  // namespace xsim::onnx_import
