#pragma once

#include "sim/frontend/import/onnx/graph.hpp"

// The shapes and types of a node's outputs. These throw ValueError if its inputs do not go
// together.
namespace xsim::onnx_import {

/// The newest operator set that Debian 12's library knows. Newer ones are held to it, to agree.
constexpr int library_opset = 17;

/// For the first outputs of a node. One whose shape is not known is empty.
using Inferred = std::vector<std::optional<Tensor>>;

/// The rules that the ONNX library lacks, because they are newer than operator set 17 or read
/// values that the graph computes, and those that folding shares. Empty for other operators.
std::optional<Inferred> infer_by_rule(const GraphNode& node, std::size_t outputs);
/// Empty for an operator that the library does not know.
std::optional<Inferred> infer_by_library(const GraphNode& node, std::size_t outputs);

/// What a Slice takes along one axis.
struct SliceRange {
  Count first = 0;
  Count count = 0;
  Count step = 1;
};
std::vector<SliceRange> slice_ranges(const GraphNode& node);
/// The part of its input's shape that a Shape node gives.
Shape shape_part(const GraphNode& node);
/// For each axis of a reduction's input, whether it is reduced.
std::vector<bool> reduced_axes(const GraphNode& node);
/// The axes that `numbers` name, or all if it is empty.
std::vector<std::size_t> axes_of(const Tensor& tensor, const std::vector<Count>& numbers);

}  // namespace xsim::onnx_import
