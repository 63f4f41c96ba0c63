// ONNX's operators with a bias or several steps, and ONNX Runtime's fused ones.
#include <algorithm>

#include "sim/frontend/import/onnx/decompositions.hpp"
#include "sim/frontend/import/onnx/operators.hpp"

namespace xsim::onnx_import {
namespace {

/// One value for each channel, in a shape that broadcasts over `image`.
const Tensor* by_channel(const Tensor* values, const Tensor& image, GraphBuilder& builder) {
  if (values == nullptr) return nullptr;
  Shape shape(std::max<Count>(1, image.rank() - 1), 1);
  shape.front() = values->size();
  return builder.view(values, shape);
}

const Tensor* activated(const GraphNode& node, const Tensor* of, GraphBuilder& builder) {
  const std::string& name = node.attribute("activation").text;
  if (name.empty()) return of;
  return builder.apply(function_of({name}) ? name : "Relu", {of});
}

const Tensor* convolution(const GraphNode& node, GraphBuilder& builder) {
  const bool is_deformable = node.is("DeformConv");
  const Tensor* sums = builder.apply(node.is("ConvTranspose") ? node.type : "Conv",
                                     {&node.input(0), &node.input(1)}, node.attributes);
  sums = builder.plus(sums, by_channel(node.optional(is_deformable ? 3 : 2), *sums, builder));
  return is_deformable ? sums : activated(node, builder.plus(sums, node.optional(3)), builder);
}

const Tensor* general_product(const GraphNode& node, GraphBuilder& builder) {
  const auto operand = [&](std::size_t index, const std::string& letter) {
    const Tensor* tensor = &node.input(index, node.is("Gemm FusedGemm") ? 2 : 1);
    if (node.integer("transBatch" + letter, 0) != 0 && tensor->rank() > 2) {
      Shape shape = tensor->shape;
      std::rotate(shape.begin(), shape.begin() + 1, shape.end() - 1);
      tensor = builder.view(tensor, shape);
    }
    return node.integer("trans" + letter, 0) != 0 && tensor->rank() > 1 ? builder.swapped(*tensor)
                                                                        : tensor;
  };
  const Tensor* sums = builder.apply("MatMul", {operand(0, "A"), operand(1, "B")});
  return activated(node, builder.plus(sums, node.optional(2)), builder);
}

/// In inference its statistics are constants, so it is a scale and a shift.
const Tensor* batch_norm(const GraphNode& node, GraphBuilder& builder) {
  const Tensor& image = node.input(0);
  return builder.plus(builder.apply("Mul", {&image, by_channel(&node.input(1), image, builder)}),
                      by_channel(&node.input(2), image, builder));
}

/// The outputs between the result and the sum are statistics for training.
Tensors skip_norm(const GraphNode& node, GraphBuilder& builder) {
  const bool is_rms = node.is("SkipSimplifiedLayerNormalization");
  const Tensor* biased = builder.plus(&node.input(0), node.optional(is_rms ? 3 : 4));
  const Tensor* sum = builder.plus(biased, &node.input(1));
  return {builder.apply(is_rms ? "RMSNormalization" : "LayerNormalization", {sum, &node.input(2)}),
          nullptr, nullptr, sum};
}

Tensors embedding_norm(const GraphNode& node, GraphBuilder& builder) {
  const Tensor& tokens = node.input(0, 2);
  const Tensor& positions = node.input(3, 2);
  const Tensor* sum = builder.plus(
      builder.apply("Gather", {&node.input(2, 2), &tokens}),
      node.optional(8) != nullptr ? builder.apply("Gather", {&positions, node.optional(8)})
                                  : builder.view(&positions, {tokens.side(1), positions.side(1)}));
  if (node.optional(1) != nullptr)
    sum = builder.plus(sum, builder.apply("Gather", {&node.input(4, 2), node.optional(1)}));
  return {builder.apply("LayerNormalization", {sum, &node.input(5)}),
          builder.graph.add({{tokens.side(0)}, Element::int32}), sum};
}

const Tensor* group_norm(const GraphNode& node, GraphBuilder& builder) {
  const Tensor* normed = builder.apply("GroupNormalization", {&node.input(0, 2)},
                                       {{"num_groups", integers({node.positive("groups")})}});
  return node.integer("activation", 0) != 0 ? builder.apply("Silu", {normed}) : normed;
}

/// One half of each row gates the other.
const Tensor* split_gelu(const GraphNode& node, GraphBuilder& builder) {
  const Tensor* both = builder.plus(&node.input(0, 1), &node.input(1));
  Shape shape = both->shape;
  shape.back() /= 2;
  const Tensor* gate = builder.apply("Gelu", {builder.view(both, shape, size_of(shape))});
  return builder.apply("Mul", {builder.view(both, shape), gate});
}

/// The inputs of all steps are projected at once. What remains has those projections,
/// [steps][batch][directions x gates x hidden], in place of the inputs.
Tensors recurrent_layer(const GraphNode& node, GraphBuilder& builder) {
  const Tensor& inputs = node.input(0, 3);
  const Tensor& weights = node.input(1, 3);
  const Tensor& recurrent = node.input(2, 3);
  const bool batch_is_first = node.integer("layout", 0) != 0;
  const Count steps = inputs.side(batch_is_first ? 1 : 0);
  const Count batch = inputs.side(batch_is_first ? 0 : 1);
  const Count directions = weights.side(0);
  const Count hidden = recurrent.side(2);
  const Count gates = product(hidden, node.is("LSTM") ? 4 : node.is("GRU") ? 3 : 1);
  if (recurrent.shape != Shape{directions, gates, hidden} || weights.side(1) != gates)
    throw ValueError("its two weights do not agree on the directions, gates and hidden size");
  const Count width = product(directions, gates);
  const Tensor* projected =
      builder.apply("MatMul", {builder.view(&inputs, {steps, batch, inputs.side(2)}),
                               builder.view(&weights, {weights.side(2), width})});
  if (const Tensor* bias = node.optional(3))
    projected = builder.plus(projected, builder.view(bias, {width}));
  GraphNode rest = node;
  rest.inputs[0] = projected;
  const Shape state =
      batch_is_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  Shape all = state;
  all.insert(all.begin() + (batch_is_first ? 1 : 0), steps);
  for (const Shape& shape : {all, state, state})
    rest.outputs.push_back(builder.graph.add({shape, inputs.type}));
  if (!node.is("LSTM")) rest.outputs.pop_back();
  builder.append(rest);
  return rest.outputs;
}

const Tensor* single_result(const GraphNode& node, GraphBuilder& builder) {
  if (node.is("FusedConv DeformConv") ||
      (node.is("Conv ConvTranspose") && node.optional(2) != nullptr))
    return convolution(node, builder);
  if (node.is("Gemm FusedGemm FusedMatMul TransposeMatMul")) return general_product(node, builder);
  if (node.is("BatchNormalization")) return batch_norm(node, builder);
  if (node.is("BiasGelu FastGelu"))
    return builder.apply("Gelu", {builder.plus(&node.input(0), node.optional(1))});
  if (node.is("BiasAdd"))
    return builder.plus(builder.plus(&node.input(0), &node.input(1)), &node.input(2));
  if (node.is("BiasSplitGelu")) return split_gelu(node, builder);
  return node.is("GroupNorm") ? group_norm(node, builder) : nullptr;
}

}  // namespace

std::optional<Tensors> decompose_fused(const GraphNode& node, GraphBuilder& builder) {
  if (is_recurrent(node)) return recurrent_layer(node, builder);
  if (node.is("SkipLayerNormalization SkipSimplifiedLayerNormalization"))
    return skip_norm(node, builder);
  if (node.is("EmbedLayerNormalization")) return embedding_norm(node, builder);
  const Tensor* result = single_result(node, builder);
  return result != nullptr ? std::optional(Tensors{result}) : std::nullopt;
}

}  // namespace xsim::onnx_import
