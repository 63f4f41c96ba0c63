#pragma once

#include "sim/frontend/import/onnx/shapes.hpp"

// Keys that are equal where constants are, so that each trip of a loop reads the same weights.
namespace xsim::onnx_import {

std::string constant_key(const Tensor& tensor);
/// For the results of a node that is known before the graph runs.
std::string constant_key(const GraphNode& node, const Inferred& declared);

}  // namespace xsim::onnx_import
