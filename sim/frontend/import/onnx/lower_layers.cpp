// Attention and the recurrent layers.
#include "sim/base/text.hpp"
#include "sim/frontend/import/onnx/lowering.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/pointwise/pointwise.hpp"

namespace xsim::onnx_import {
namespace {

/// One step's arithmetic after the product. The inputs are the gates and then the state that it
/// updates, and the outputs are the step's result, the hidden state and any cell state.
PointwiseTask cell_of(const GraphNode& node, Count gates, Count values, Dtype dtype) {
  using enum VectorFunction;
  PointwiseTask cell{values};
  cell.inputs.assign(node.is("RNN") ? 1 : gates + 1, {values, dtype});
  const auto of = [&](VectorFunction function, std::size_t left) {
    return cell.add({function, left, left, dtype});
  };
  const auto both = [&](VectorFunction function, std::size_t left, std::size_t right) {
    return cell.add({function, left, right, dtype});
  };
  if (node.is("RNN")) {
    cell.outputs.assign(2, of(tanh, 0));
  } else if (node.is("GRU")) {
    const std::size_t fresh = of(tanh, both(multiply, of(sigmoid, 1), 2));
    const std::size_t change = both(subtract, 3, fresh);
    cell.outputs.assign(2, both(add, fresh, both(multiply, of(sigmoid, 0), change)));
  } else {
    const std::size_t kept = both(multiply, of(sigmoid, 2), 4);
    const std::size_t fresh = of(tanh, 3);
    const std::size_t state = both(add, kept, both(multiply, of(sigmoid, 0), fresh));
    const std::size_t shown = of(tanh, state);
    cell.outputs.assign(2, both(multiply, of(sigmoid, 1), shown));
    cell.outputs.push_back(state);
  }
  return cell;
}

}  // namespace

/// New keys and values are appended to the cache in place, as runtimes do when past and present
/// share a buffer. Without a cache, the kernel reads them where they are.
void lower_attention(const GraphNode& node, OpWriter& writer) {
  const AttentionTask& task = node.attention.value();
  for (const Count size :
       {task.batch, task.heads, task.head_dim, task.value_width(), task.q_len, task.kv_len})
    checked_dimension(size);
  const Dtype dtype = writer.dtype(node.input(0));
  const Dtype kv = writer.kv_dtype(node.input(1));
  check_row_length(kv, "the width of a key", task.head_dim);
  check_row_length(kv, "the width of a value", task.value_width());
  Tensors operands{&node.input(0), &node.input(1), &node.input(2), &node.output()};
  if (node.outputs[1]->size() > node.input(1).size() ||
      writer.readers.count(*node.outputs[1]) > 0 || kv != writer.dtype(node.input(1))) {
    writer.open("kv_append", dtype, ".append");
    for (const std::size_t i : {1, 2}) {
      const Count values = operands[i]->size();
      if (values > 0)
        writer.add(pointwise_copy({values, writer.dtype(*operands[i])}, values, kv),
                   {node.outputs[i], operands[i]});
      operands[i] = node.outputs[i];
    }
  }
  writer.open("attention", dtype).precision.kv = kv;
  writer.add(task, operands);
  if (node.unmasked_queries == 0) return;
  AttentionTask rest = task;
  rest.q_len = checked_dimension(node.unmasked_queries);
  rest.causal = false;
  rest.window = 0;
  const auto after_masked = [&](const Tensor& all, Count width) {
    Tensor part = all;
    part.base = all.root();
    part.offset += product(task.batch, task.q_len, task.heads * width);
    return part;
  };
  const Tensor queries = after_masked(node.input(0), task.head_dim);
  const Tensor results = after_masked(node.output(), task.value_width());
  writer.open("attention", dtype, ".unmasked").precision.kv = kv;
  writer.add(rest, {&queries, operands[1], operands[2], &results});
}

/// One op runs once for each step: both directions' products with the hidden state, and the cells.
/// Every step uses the addresses of the first.
void lower_recurrence(const GraphNode& node, OpWriter& writer) {
  const Tensor& projected = node.input(0);
  const Tensor& weights = node.input(2);
  const Count hidden = checked_dimension(weights.side(2));
  const Count gates = weights.side(1) / hidden;
  const Count values = node.outputs[1]->size();
  const Dtype dtype = writer.dtype(projected);
  const Dtype stored = writer.weight_dtype(weights);
  check_row_length(stored, "hidden_size", hidden);
  writer.open("elementwise", dtype, ".state");
  for (std::size_t i = 1; i < node.outputs.size(); ++i) {
    const Tensor* initial = node.optional(4 + i);
    writer.add(pointwise_copy({initial != nullptr ? values : 1, dtype}, values, dtype),
               {node.outputs[i], initial});
  }
  const Tensor* sums = writer.temporary(product(gates, values), projected.type);
  writer.open(lower(node.type), dtype, ".steps", checked_dimension(projected.side(0)))
      .precision.weights = stored;
  writer.add(
      MatmulTask{{checked_dimension(projected.side(1)), checked_dimension(weights.side(1)), hidden},
                 checked_dimension(weights.side(0)),
                 VectorFunction::add},
      {node.outputs[1], &weights, sums, &projected});
  std::vector<Tensor> parts;
  parts.reserve(gates);
  Tensors tensors = node.outputs;
  for (Count gate = 0; gate < gates; ++gate)
    tensors.push_back(
        &parts.emplace_back(Tensor{.shape = {values}, .base = sums, .offset = gate * values}));
  tensors.push_back(node.outputs.back());
  writer.add(cell_of(node, gates, values, dtype), tensors);
}

}  // namespace xsim::onnx_import
