#include "sim/frontend/import/onnx/operators.hpp"

#include "sim/base/text.hpp"

namespace xsim::onnx_import {

std::optional<VectorFunction> function_of(const GraphNode& node) {
  static const auto functions = [] {
    using enum VectorFunction;
    std::map<std::string, VectorFunction> by_type;
    for (const auto& [function, types] :
         std::initializer_list<std::pair<VectorFunction, const char*>>{
             {relu,
              "Relu Clip LeakyRelu Abs Neg Floor Ceil Round Sign Not BitwiseNot IsNaN IsInf "
              "HardSigmoid HardSwish ThresholdedRelu Shrink CumSum"},
             {exp, "Exp Log Sqrt Reciprocal Sin Cos Tan Elu Selu Celu Softsign"},
             {sigmoid, "Sigmoid"},
             {softplus, "Softplus"},
             {tanh, "Tanh Sinh Cosh Asin Acos Atan Asinh Acosh Atanh"},
             {silu, "Silu SiLU Swish QuickGelu"},
             {gelu, "Gelu Erf Mish"},
             {rope, "RotaryEmbedding"},
             {add,
              "Add Sub Sum Mean Min Max Equal Less Greater LessOrEqual GreaterOrEqual And Or Xor "
              "BitwiseAnd BitwiseOr BitwiseXor BitShift Where"},
             {multiply, "Mul PRelu Pow"},
             {divide, "Div Mod"},
             {convert, "Cast CastLike QuantizeLinear DequantizeLinear"}}) {
      for (const std::string& type : split(types, " ")) by_type[type] = function;
    }
    return by_type;
  }();
  const auto found = functions.find(node.type);
  return found != functions.end() ? std::optional(found->second) : std::nullopt;
}

bool is_variadic(const GraphNode& node) {
  const std::optional<VectorFunction> function = function_of(node);
  return function && info(*function).access.size() == 3;
}

bool is_indexed(const GraphNode& node) {
  if (node.is("Gather"))
    return is_lookup(node) || (!node.input(1).is_constant && node.input(1).size() > 1);
  return node.is("GatherElements GatherND Scatter ScatterElements ScatterND TensorScatter");
}

bool is_lookup(const GraphNode& node) {
  return node.type == "Gather" && node.integer("axis", 0) == 0 && node.input(0).rank() == 2 &&
         !node.input(1).is_constant;
}

}  // namespace xsim::onnx_import
