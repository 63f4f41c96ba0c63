#pragma once

#include "sim/base/node.hpp"
#include "sim/frontend/import/onnx_graph.hpp"

namespace xsim {

/// Whether a node only gives its input another shape or name.
bool is_view(const OnnxNode& node);

/// Sets the keys of the op that stands for `node`. False if xsim has no model of it; the op is
/// then one pass over its data. Throws ValueError.
bool write_op(const OnnxNode& node, const OnnxGraph& graph, Node& op);

}  // namespace xsim
