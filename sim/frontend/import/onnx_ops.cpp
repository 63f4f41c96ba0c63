#include "sim/frontend/import/onnx_ops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

bool is_among(const std::string& type, std::string_view names) {
  return std::ranges::count(split(names, " "), type) > 0;
}

Count size_of(std::span<const Count> sides) {
  return OnnxTensor{{sides.begin(), sides.end()}, {}}.size();
}

/// Element-wise operators, by the function whose instructions are most like theirs.
constexpr std::array<std::pair<const char*, const char*>, 10> elementwise{
    {{"relu",
      "Relu Clip LeakyRelu Abs Neg Floor Ceil Round Sign Not HardSigmoid HardSwish "
      "ThresholdedRelu"},
     {"exp", "Exp Log Sqrt Reciprocal Sin Cos Elu Selu Celu Softsign"},
     {"sigmoid", "Sigmoid Softplus"},
     {"tanh", "Tanh"},
     {"silu", "Silu SiLU Swish QuickGelu"},
     {"gelu", "Gelu FastGelu BiasGelu Erf Mish"},
     {"add",
      "Add Sub Sum Mean Min Max Equal Less Greater LessOrEqual GreaterOrEqual And Or Xor Where"},
     {"multiply", "Mul PRelu Pow"},
     {"divide", "Div Mod"},
     {"convert",
      "Transpose Concat Slice Split Pad Resize Upsample Expand Tile Cast CastLike Trilu Gather "
      "GatherElements GatherND DepthToSpace SpaceToDepth QuantizeLinear DequantizeLinear"}}};

class OpWriter {
 public:
  OpWriter(const OnnxNode& node, const OnnxGraph& graph, Node& op)
      : node_(node),
        type_(node.type),
        graph_(graph),
        output_(graph.tensors.at(node.outputs.front())),
        op_(op) {}

  bool write() {
    const std::size_t weights = type_.starts_with("QLinear") ? 3 : 1;
    if (type_.starts_with("QLinear") || type_.ends_with("Integer")) op_.set("dtype", "int8");
    if (is_among(type_, "Conv ConvInteger QLinearConv ConvTranspose"))
      return convolution(input(weights, 3).shape);
    if (is_among(type_, "MatMul MatMulInteger QLinearMatMul"))
      return matmul(input(weights, 1).shape);
    if (type_ == "Gemm") return gemm();
    if (is_among(type_, "MaxPool AveragePool LpPool") && input(0, 3).shape.size() <= 4)
      return pool();
    if (is_among(type_, "GlobalAveragePool GlobalMaxPool GlobalLpPool ArgMax ArgMin") ||
        type_.starts_with("Reduce"))
      return reduction();
    if (is_among(type_, "Softmax LogSoftmax"))
      return rows("softmax", side(node_.attribute("axis", -1)));
    if (type_ == "LayerNormalization")
      return rows("layer_norm", from_axis(node_.attribute("axis", -1)));
    if (is_among(type_, "RMSNormalization SimplifiedLayerNormalization LpNormalization"))
      return rows("norm", from_axis(node_.attribute("axis", -1)));
    if (type_ == "InstanceNormalization") return rows("layer_norm", from_axis(2));
    if (type_ == "GroupNormalization")
      return rows("layer_norm",
                  from_axis(1) / std::max<Count>(1, node_.attribute("num_groups", 1)));
    if (type_ == "BatchNormalization") return rows("elementwise", side(1), "scale");
    if (type_ == "Gather" && is_lookup()) return embedding();
    for (const auto& [function, types] : elementwise) {
      if (is_among(type_, types)) return each_value(function);
    }
    one_pass();
    return false;
  }

 private:
  [[nodiscard]] const OnnxTensor& input(std::size_t index, std::size_t min_rank = 0) const {
    const OnnxTensor* tensor = graph_.input(node_, index);
    if (tensor == nullptr || tensor->shape.size() < min_rank)
      throw ValueError(fmt::format("input {} is missing, or has too few axes", index + 1));
    return *tensor;
  }

  [[nodiscard]] std::size_t axis_of(Count axis) const {
    const Count rank = std::ssize(output_.shape);
    if (axis < -rank || axis >= rank) throw ValueError(fmt::format("it has no axis {}", axis));
    return axis < 0 ? axis + rank : axis;
  }
  [[nodiscard]] Count side(Count axis) const { return output_.shape[axis_of(axis)]; }
  [[nodiscard]] Count from_axis(Count axis) const {
    return size_of(std::span(output_.shape).subspan(axis_of(axis)));
  }

  bool set(const char* kind, std::initializer_list<std::pair<const char*, Count>> sizes) {
    op_.set("op", kind);
    for (const auto& [key, value] : sizes) op_.set(key, std::to_string(value));
    return true;
  }

  bool rows(const char* kind, Count cols, const char* function = nullptr) {
    if (function != nullptr) op_.set("function", function);
    return set(kind, {{"m", output_.size() / std::max<Count>(1, cols)}, {"n", cols}});
  }

  /// A batch of inputs that share their weights is one taller input.
  bool matmul(const Shape& weights) {
    const Count k = input(0, 1).shape.back();
    const Count n = weights.size() > 1 ? weights.back() : 1;
    const Count batch = size_of(weights) / std::max<Count>(1, product(n, k));
    // If the batch shares the left operand, swap the operands so that it becomes the weights.
    if (const Count rows = input(0).size() / std::max<Count>(1, k);
        batch > 1 && input(0).shape.size() <= 2)
      return set("matmul", {{"m", product(batch, n)}, {"n", rows}, {"k", k}});
    return set("matmul", {{"batch", batch},
                          {"m", output_.size() / std::max<Count>(1, batch * n)},
                          {"n", n},
                          {"k", k}});
  }

  bool gemm() {
    if (graph_.input(node_, 2) != nullptr)
      op_.set("epilogue", input(2).size() > side(1) ? "add" : "bias");
    return set("matmul", {{"m", side(0)},
                          {"n", side(1)},
                          {"k", input(0, 2).shape[node_.attribute("transA", 0) != 0 ? 0 : 1]}});
  }

  bool convolution(const Shape& weights) {
    const Shape& image = input(0, 3).shape;
    const Count groups = node_.attribute("group", 1);
    const Count per_filter = size_of(std::span(weights).subspan(1));
    if (type_ == "ConvTranspose")
      return set("matmul", {{"batch", groups},
                            {"m", input(0).size() / std::max<Count>(1, image[1])},
                            {"n", per_filter},
                            {"k", image[1] / groups}});
    if (product(weights[1], groups) != image[1])
      throw ValueError(fmt::format("its input has {} channels, and its weights are for {}",
                                   image[1], weights[1] * groups));
    if (type_ == "Conv" && graph_.input(node_, 2) != nullptr) op_.set("epilogue", "bias");
    // A convolution in more than two dimensions becomes a matmul, as if im2col were already done.
    if (image.size() > 4)
      return set("matmul", {{"batch", groups},
                            {"m", output_.size() / side(1)},
                            {"n", side(1) / groups},
                            {"k", per_filter}});
    slide({weights.begin() + 2, weights.end()});
    return set("conv", {{"filters", weights[0]}, {"groups", groups}});
  }

  bool pool() {
    slide(node_.attributes.contains("kernel_shape") ? node_.attributes.at("kernel_shape")
                                                    : Shape());
    op_.set("op", "pool").set("function", type_ == "MaxPool" ? "max" : "average");
    return true;
  }

  /// The padding at the far end is whatever gives the output its size, which covers `auto_pad` and
  /// `ceil_mode`.
  void slide(const Shape& filter) {
    const Shape& image = input(0, 3).shape;
    if (filter.size() != image.size() - 2 || output_.shape.size() != image.size())
      throw ValueError("its filter and its input differ in rank");
    std::array<Count, 2> sizes{1, 1}, taps{1, 1}, strides{1, 1}, dilations{1, 1}, before{}, after{};
    for (std::size_t axis = 0; axis < filter.size(); ++axis) {
      sizes.at(axis) = image[2 + axis];
      taps.at(axis) = filter[axis];
      strides.at(axis) = node_.attribute("strides", 1, axis);
      dilations.at(axis) = node_.attribute("dilations", 1, axis);
      const Count spanned = checked_add(product(output_.shape[2 + axis] - 1, strides.at(axis)),
                                        product(filter[axis] - 1, dilations.at(axis))) +
                            1;
      const Count padding = std::max<Count>(0, spanned - sizes.at(axis));
      before.at(axis) = node_.auto_pad.starts_with("SAME")
                            ? padding / 2
                            : std::max<Count>(0, node_.attribute("pads", 0, axis));
      after.at(axis) = std::max<Count>(0, padding - before.at(axis));
    }
    const auto text = [](const auto& pair) { return fmt::format("{}x{}", pair[0], pair[1]); };
    set("",
        {{"batch", image[0]}, {"channels", image[1]}, {"height", sizes[0]}, {"width", sizes[1]}});
    op_.set("filter", text(taps))
        .set("stride", text(strides))
        .set("dilation", text(dilations))
        .set("padding", text(before) + ' ' + text(after));
  }

  /// Models a reduction as pooling with one window over all the reduced values.
  bool reduction() {
    // A longer window may not fit a core, so it is modelled as a copy with the same traffic.
    constexpr Count longest = 16384;
    const Count length = input(0).size() / output_.size();
    if (length > longest) return one_pass();
    op_.set("function",
            type_.find("Max") != std::string::npos || type_.find("Min") != std::string::npos
                ? "max"
                : "average")
        .set("filter", fmt::format("{}x1", length));
    return set("pool", {{"height", length}, {"width", 1}, {"channels", output_.size()}});
  }

  [[nodiscard]] bool is_lookup() const {
    return node_.attribute("axis", 0) == 0 && input(0).shape.size() == 2 && !input(1).is_constant;
  }

  bool embedding() {
    return set(
        "embedding",
        {{"m", input(1).size()}, {"vocabulary", input(0).shape[0]}, {"hidden", input(0).shape[1]}});
  }

  /// An operand smaller than the result is broadcast, as one row or as a scalar.
  bool each_value(const std::string& function) {
    if (type_ == "Split") return one_pass();
    const bool is_binary = is_among(function, "add multiply divide");
    const Count other =
        is_binary && node_.inputs.size() > 1 ? std::min(input(0).size(), input(1).size()) : 1;
    if (!is_binary || other == output_.size()) {
      if (is_binary && type_ != "Where" && node_.inputs.size() > 2)
        op_.set("repeat", std::to_string(node_.inputs.size() - 1));
      return flat(output_.size(), function.c_str());
    }
    return other <= 1 ? flat(output_.size(), "relu")
                      : rows("elementwise", other, function == "add" ? "bias" : "scale");
  }

  bool flat(Count size, const char* function) {
    const Count cols =
        output_.shape.empty() || size % output_.shape.back() != 0 ? size : output_.shape.back();
    op_.set("function", function);
    return set("elementwise", {{"m", size / cols}, {"n", cols}});
  }

  /// A copy that moves as many values as the node reads and writes.
  bool one_pass() {
    Count values = 0;
    for (const auto* names : {&node_.inputs, &node_.outputs}) {
      for (const std::string& name : *names)
        values =
            checked_add(values, graph_.tensors.contains(name) ? graph_.tensors.at(name).size() : 0);
    }
    return flat(ceil_div(values, 2), "convert");
  }

  const OnnxNode& node_;
  const std::string& type_;
  const OnnxGraph& graph_;
  const OnnxTensor& output_;
  Node& op_;
};

}  // namespace

bool is_view(const OnnxNode& node) {
  return is_among(node.type, "Reshape Flatten Squeeze Unsqueeze Identity Dropout");
}

bool write_op(const OnnxNode& node, const OnnxGraph& graph, Node& op) {
  return OpWriter(node, graph, op).write();
}

}  // namespace xsim
