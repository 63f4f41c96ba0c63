#pragma once

#include "sim/frontend/import/onnx/graph.hpp"
#include "sim/ir/graph/image_window.hpp"

namespace xsim::onnx_import {

/// How the window of a convolution or a pool slides along each spatial axis. The padding at the far
/// end is whatever gives the output its size, which covers `auto_pad` and `ceil_mode`. Throws
/// ValueError.
std::vector<Slide> slides_of(const GraphNode& node);
/// The result's shape, for operators that slide a window over an image or resize it.
std::optional<Shape> image_shape(const GraphNode& node);

}  // namespace xsim::onnx_import
