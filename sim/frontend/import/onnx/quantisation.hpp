#pragma once

#include "sim/frontend/import/onnx/graph.hpp"

namespace xsim::onnx_import {

/// Lets nodes read the quantised tensors that DequantizeLinear would widen for them: a product of
/// two such tensors, an element-wise node, and a pool, copy or softmax whose result is quantised
/// again. Returns the nodes that this removes.
Tally absorb_dequantisations(Graph& graph);

}  // namespace xsim::onnx_import
