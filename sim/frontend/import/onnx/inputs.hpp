#pragma once

#include "sim/frontend/import/onnx/graph.hpp"

namespace xsim::onnx_import {

/// The user's `--dim`: symbolic sizes, and the values of inputs that are one integer or boolean.
using Dims = std::map<std::string, Count>;

/// One for each of the graph's inputs; null for those that are initializers. Throws ValueError for
/// a size that `dims` lacks, and for one that the graph does not have.
Tensors add_inputs(const Body& body, const Dims& dims, Graph& graph);

/// What the file says of a tensor, if that gives every size.
std::optional<Tensor> declared_tensor(const Body& body, const std::string& name, const Dims& dims);

}  // namespace xsim::onnx_import
