#pragma once

#include "sim/frontend/import/onnx/op_writer.hpp"

// From fused nodes to ops. These throw ValueError.
namespace xsim::onnx_import {

/// False if xsim has no model of the node; its op is then one pass over its data.
bool lower_kernel(const FusedNodes& kernel, OpWriter& writer);

void lower_chain(const FusedNodes& kernel, OpWriter& writer);
void lower_product(const FusedNodes& kernel, OpWriter& writer);
void lower_pool(const GraphNode& node, OpWriter& writer);
void lower_attention(const GraphNode& node, OpWriter& writer);
void lower_recurrence(const GraphNode& node, OpWriter& writer);

/// Returns `size` if an op may have a dimension as large.
Count checked_dimension(Count size);

}  // namespace xsim::onnx_import
