#pragma once

#include "sim/frontend/import/onnx/builder.hpp"

namespace xsim::onnx_import {

/// The result of an operator on sequences, which are lists of tensors that are known before the
/// graph runs. Null for other operators. Throws ValueError.
const Tensor* apply_to_sequence(const GraphNode& node, GraphBuilder& builder);

/// Joins tensors of one shape along a new axis.
const Tensor* stack(const Tensors& parts, Count axis, GraphBuilder& builder);

}  // namespace xsim::onnx_import
