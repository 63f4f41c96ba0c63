#include "sim/frontend/import/onnx/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/frontend/import/onnx/operators.hpp"
#include "sim/ops/embedding/embedding.hpp"
#include "sim/ops/pointwise/pointwise.hpp"
#include "sim/ops/pool/pool.hpp"
#include "sim/ops/repack/repack.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim::onnx_import {
namespace {

Tensors with_values(Tensors tensors) {
  std::erase_if(tensors,
                [](const Tensor* tensor) { return tensor == nullptr || tensor->size() == 0; });
  return tensors;
}

/// Reads all of `inputs` and writes all of `outputs`, once.
void lower_pass(Tensors inputs, Tensors outputs, OpWriter& writer) {
  const Dtype dtype = writer.dtype(*outputs.front());
  writer.open("elementwise", dtype);
  // Each tensor counts as its bytes in the result's dtype.
  const auto sizes = [&](const Tensors& tensors) {
    std::vector<Count> values;
    for (const Tensor* tensor : tensors)
      values.push_back(
          ceil_div(row_bytes(writer.dtype(*tensor), tensor->size()), row_bytes(dtype, 1)));
    return values;
  };
  const auto sum = [](const std::vector<Count>& values) {
    return std::accumulate(values.begin(), values.end(), Count{0}, checked_add);
  };
  if (const RepackTask task{sizes(outputs), sizes(inputs)}; sum(task.inputs) >= sum(task.outputs)) {
    outputs.insert(outputs.end(), inputs.begin(), inputs.end());
    return writer.add(task, outputs);
  }
  const Tensor* source = inputs.empty() ? nullptr : std::ranges::max(inputs, {}, &Tensor::size);
  std::erase(inputs, source);
  if (!inputs.empty()) writer.add(RepackTask{{}, sizes(inputs)}, inputs);
  for (const Tensor* output : outputs) {
    const PointwiseTask::Input read{
        source != nullptr ? std::min(source->size(), output->size()) : 1,
        writer.dtype(source != nullptr ? *source : *output)};
    writer.add(pointwise_copy(read, output->size(), writer.dtype(*output)), {output, source});
  }
}

/// A gather reads no more of its data than it writes.
void lower_indexed(const GraphNode& node, OpWriter& writer) {
  const Tensor& data = node.input(0);
  const Tensor read{.shape = {std::min(data.size(), node.output().size())},
                    .is_constant = data.is_constant,
                    .base = data.root(),
                    .offset = data.offset,
                    .is_cache = data.is_cache};
  if (read.size() == 0) throw ValueError("an input is empty, and its result is not");
  Tensors inputs = node.inputs;
  inputs.front() = &read;
  lower_pass(with_values(inputs), {&node.output()}, writer);
}

/// A reduction is a pool with one window over all the reduced values.
void lower_reduction(const GraphNode& node, OpWriter& writer) {
  // A longer window may not fit a core, so only its traffic is timed.
  constexpr Count longest = 16384;
  const Count length = ceil_div(node.input(0).size(), node.output().size());
  if (length > longest || node.is("ArgMax ArgMin"))
    return lower_pass({&node.input(0)}, {&node.output()}, writer);
  const bool compares = node.type.find("Max") != std::string::npos || node.is("ReduceMin");
  writer.open("pool", writer.dtype(node.input(0)));
  writer.add(PoolTask{{1, checked_dimension(node.output().size()), {length, length}, {}},
                      compares ? VectorFunction::maximum : VectorFunction::accumulate},
             {&node.input(0), &node.output()});
}

bool lower_rows(const GraphNode& node, OpWriter& writer) {
  using enum VectorFunction;
  const Tensor& result = node.output();
  const auto rows = [&](const char* kind, VectorFunction function, Count cols) {
    if (cols < 1 || result.size() % cols != 0)
      throw ValueError("its groups do not divide its input");
    writer.open(kind, writer.dtype(node.input(0)));
    writer.add(
        dense_rows(function, checked_dimension(result.size() / cols), checked_dimension(cols)),
        {&result, &node.input(0), node.optional(1)});
    return true;
  };
  // Before operator set 13, a softmax took all axes from its own on.
  if (node.is("Softmax LogSoftmax"))
    return rows("softmax", softmax,
                node.origin.opset < 13 ? result.from_axis(node.integer("axis", result.rank() > 1))
                                       : result.side(node.integer("axis", -1)));
  if (node.is("LayerNormalization"))
    return rows("layer_norm", layer_norm, result.from_axis(node.integer("axis", -1)));
  if (node.is("RMSNormalization SimplifiedLayerNormalization"))
    return rows("norm", rms_norm, result.from_axis(node.integer("axis", -1)));
  if (node.is("LpNormalization"))
    return rows("norm", rms_norm, result.side(node.integer("axis", -1)));
  if (node.is("InstanceNormalization")) return rows("layer_norm", layer_norm, result.from_axis(2));
  return node.is("GroupNormalization") &&
         rows("layer_norm", layer_norm, result.from_axis(1) / node.positive("num_groups", 1));
}

void lower_lookup(const GraphNode& node, OpWriter& writer) {
  const Tensor& table = node.input(0);
  const Dtype stored = writer.weight_dtype(table);
  if (table.size() == 0) throw ValueError("its table is empty");
  check_row_length(stored, "a row of the table", table.side(1));
  writer.open("embedding", writer.dtype(node.output())).precision.weights = stored;
  writer.add(EmbeddingTask{.tokens = checked_dimension(node.input(1).size()),
                           .vocabulary = checked_dimension(table.side(0)),
                           .hidden = checked_dimension(table.side(1))},
             {&table, &node.output()});
}

}  // namespace

Count checked_dimension(Count size) {
  if (size < 1 || size > Count{1} << 32)
    throw ValueError(fmt::format("a size of {} is out of range: 1 to 2^32", size));
  return size;
}

bool lower_kernel(const FusedNodes& kernel, OpWriter& writer) {
  const GraphNode& node = kernel.nodes.front();
  writer.start(kernel);
  if (node.attention) {
    lower_attention(node, writer);
  } else if (is_product(node)) {
    lower_product(kernel, writer);
  } else if (starts_chain(node)) {
    lower_chain(kernel, writer);
  } else if (is_lookup(node)) {
    lower_lookup(node, writer);
  } else if (is_indexed(node)) {
    lower_indexed(node, writer);
  } else if (is_recurrent(node)) {
    lower_recurrence(node, writer);
  } else if (is_pool(node) && node.input(0).rank() <= 4) {
    lower_pool(node, writer);
  } else if (is_reduction(node)) {
    lower_reduction(node, writer);
  } else if (node.is("Concat Split")) {
    lower_pass(node.is("Split") ? Tensors{&node.input(0)} : with_values(node.inputs),
               with_values(node.outputs), writer);
  } else if (!lower_rows(node, writer)) {
    lower_pass(with_values(node.inputs), with_values(node.outputs), writer);
    return false;
  }
  return true;
}

}  // namespace xsim::onnx_import
