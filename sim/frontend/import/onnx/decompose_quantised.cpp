// Integer operators, as the float ones between DequantizeLinear and QuantizeLinear. So both forms
// of a quantised graph become the same kernels.
#include <fmt/format.h>

#include <algorithm>

#include "sim/frontend/import/onnx/decompositions.hpp"

namespace xsim::onnx_import {
namespace {

class Quantised {
 public:
  Quantised(const GraphNode& node, GraphBuilder& builder) : node_(node), builder_(builder) {}

  /// QLinearNAME has a scale and a zero point after each input, and then those of its output.
  const Tensor* linear() {
    const std::string type = node_.type.substr(std::string_view("QLinear").size());
    Tensors inputs;
    if (type == "Concat") {
      for (std::size_t i = 2; i < node_.inputs.size(); i += 3) inputs.push_back(real_input(i));
      return quantise(builder_.apply(type, inputs, node_.attributes), 0, node_.input(2).type);
    }
    const bool is_binary = GraphNode{type}.is("Conv MatMul Add Mul");
    inputs.push_back(real_input(0));
    if (is_binary) inputs.push_back(real_input(3));
    if (type == "Conv") inputs.push_back(node_.optional(8));
    const bool has_channels_last = node_.integer("channels_last", 0) != 0;
    if (has_channels_last) inputs.front() = with_channels_moved(*inputs.front(), true);
    const Tensor* result = builder_.apply(type, inputs, node_.attributes);
    if (has_channels_last) result = with_channels_moved(*result, false);
    return quantise(result, is_binary ? 6 : 3, node_.input(0).type);
  }

  const Tensor* gemm() {
    const Tensor* result =
        builder_.apply("Gemm", {real_input(0), real_input(3), node_.optional(6)}, node_.attributes);
    return node_.optional(7) != nullptr ? quantise(result, 7, node_.input(0).type) : result;
  }

  /// 32-bit sums are held as floats, since the graph scales them next.
  const Tensor* integer_product(const char* type, const Tensor* input) {
    const Element result = node_.is("MatMulIntegerToFloat") ? node_.input(2).type : Element::fp32;
    return builder_.apply(type, {dequantise(input, result), dequantise(&node_.input(1), result)},
                          node_.attributes);
  }

  /// One pass finds the range, which stands for the scale and the zero point.
  Tensors dynamically() {
    const Tensor& input = node_.input(0);
    const Tensor* scale = builder_.apply("ReduceMax", {&input}, {{"keepdims", integers({0})}});
    return {builder_.apply("QuantizeLinear", {&input, scale}), scale, scale};
  }

  /// Weights of this shape, in the node's blocks.
  const Tensor* packed_weights(const Tensor& bytes, Shape shape, Element type, Count block) {
    const Count bits = node_.integer("bits", 4);
    if (bits != 4 && bits != 8)
      throw ValueError(fmt::format("xsim has weights of 4 and of 8 bits, not of {}", bits));
    const Tensor* packed =
        builder_.unpacked(bytes, std::move(shape), bits == 4 ? Element::int4 : Element::int8);
    return builder_.apply("DequantizeLinear", {packed, builder_.scalar(1, type)},
                          {{"block_size", integers({block})}});
  }

 private:
  const Tensor* dequantise(const Tensor* tensor, Element to = Element::fp32) {
    return builder_.apply("DequantizeLinear", {tensor, builder_.scalar(1, to)});
  }
  const Tensor* real_input(std::size_t index) { return dequantise(&node_.input(index)); }
  const Tensor* quantise(const Tensor* tensor, std::size_t scale, Element usual) {
    const Tensor* zero = node_.optional(scale + 1);
    return builder_.apply("QuantizeLinear", {tensor, &node_.input(scale),
                                             zero != nullptr ? zero : builder_.scalar(0, usual)});
  }
  const Tensor* with_channels_moved(const Tensor& image, bool to_front) {
    Shape shape = image.shape;
    const auto second = shape.begin() + static_cast<Count>(image.axis(1));
    std::rotate(second, to_front ? shape.end() - 1 : second + 1, shape.end());
    return builder_.view(&image, shape);
  }

  const GraphNode& node_;
  GraphBuilder& builder_;
};

}  // namespace

std::optional<Tensors> decompose_quantised(const GraphNode& node, GraphBuilder& builder) {
  Quantised parts(node, builder);
  if (node.is("QLinearConv QLinearMatMul QLinearAdd QLinearMul QLinearConcat QLinearSigmoid "
              "QLinearLeakyRelu QLinearSoftmax QLinearAveragePool QLinearGlobalAveragePool"))
    return {{parts.linear()}};
  if (node.is("QGemm")) return {{parts.gemm()}};
  if (node.is("DynamicQuantizeLinear")) return parts.dynamically();
  if (node.is("ConvInteger")) return {{parts.integer_product("Conv", &node.input(0))}};
  if (node.is("MatMulInteger MatMulIntegerToFloat"))
    return {{builder.plus(parts.integer_product("MatMul", &node.input(0)), node.optional(6))}};
  if (node.is("DynamicQuantizeMatMul"))
    return {{builder.plus(parts.integer_product("MatMul", parts.dynamically().front()),
                          node.optional(4))}};
  if (node.is("MatMulNBits MatMulBnb4")) {
    const Tensor* weights =
        parts.packed_weights(node.input(1), {node.positive("K"), node.positive("N")},
                             node.input(0).type, node.positive("block_size"));
    return {{builder.plus(builder.apply("MatMul", {&node.input(0), weights}), node.optional(5))}};
  }
  if (!node.is("GatherBlockQuantized")) return std::nullopt;
  Shape table = node.input(0, 1).shape;
  // Bytes hold two values of four bits.
  if (node.input(0).type == Element::uint8 && node.integer("bits", 4) == 4) table.back() *= 2;
  return {{builder.apply("Gather",
                         {parts.packed_weights(node.input(0), table, node.input(2).type,
                                               node.positive("block_size", 128)),
                          &node.input(1)},
                         {{"axis", integers({node.integer("gather_axis", 0)})}})}};
}

}  // namespace xsim::onnx_import
