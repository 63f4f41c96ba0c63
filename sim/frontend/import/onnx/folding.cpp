#include "sim/frontend/import/onnx/folding.hpp"

#include <algorithm>
#include <functional>

#include "sim/frontend/import/onnx/operators.hpp"
#include "sim/frontend/import/onnx/shapes.hpp"

namespace xsim::onnx_import {
namespace {

/// A position along each axis.
using Index = std::vector<Count>;

Index index_of(Count position, const Shape& shape) {
  Index index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
  return index;
}

/// Takes the last axes of `index`.
Count position_of(const Index& index, const Shape& shape) {
  Count position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Count at = index.size() < shape.size() ? -1 : index[index.size() - shape.size() + axis];
    if (at < 0 || at >= shape[axis]) throw ValueError("an index is out of range");
    position = position * shape[axis] + at;
  }
  return position;
}

double value_at(const Tensor& tensor, const Index& index) {
  return (*tensor.values)[position_of(index, tensor.shape)];
}

/// The tensor repeats along each axis, which also broadcasts it.
double repeated_at(const Tensor& tensor, Index index) {
  for (Count back = 1; back <= std::min(tensor.rank(), std::ssize(index)); ++back)
    index[index.size() - back] %= std::max<Count>(1, tensor.side(-back));
  return value_at(tensor, index);
}

Numbers each_index(const Tensor& result, const std::function<double(Index)>& value) {
  Numbers values(result.size());
  for (Count at = 0; at < std::ssize(values); ++at)
    values[at] = as_element(value(index_of(at, result.shape)), result.type);
  return values;
}

using Arithmetic = double (*)(double, double);

/// Null if it is not folded. A function of one value ignores the second.
Arithmetic arithmetic_of(std::string_view type) {
  static const std::map<std::string_view, Arithmetic> functions{
      {"Add", [](double a, double b) { return a + b; }},
      {"Sum", [](double a, double b) { return a + b; }},
      {"Sub", [](double a, double b) { return a - b; }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Prod", [](double a, double b) { return a * b; }},
      {"Div", [](double a, double b) { return a / b; }},
      {"Mod", [](double a, double b) { return a - b * std::floor(a / b); }},
      {"fmod", [](double a, double b) { return std::fmod(a, b); }},
      {"Pow", [](double a, double b) { return std::pow(a, b); }},
      {"Min", [](double a, double b) { return std::min(a, b); }},
      {"Max", [](double a, double b) { return std::max(a, b); }},
      {"Equal", [](double a, double b) -> double { return a == b; }},
      {"Less", [](double a, double b) -> double { return a < b; }},
      {"Greater", [](double a, double b) -> double { return a > b; }},
      {"LessOrEqual", [](double a, double b) -> double { return a <= b; }},
      {"GreaterOrEqual", [](double a, double b) -> double { return a >= b; }},
      {"And", [](double a, double b) -> double { return a != 0 && b != 0; }},
      {"Or", [](double a, double b) -> double { return a != 0 || b != 0; }},
      {"Xor", [](double a, double b) -> double { return (a != 0) != (b != 0); }},
      {"Not", [](double a, double) -> double { return a == 0; }},
      {"Neg", [](double a, double) { return -a; }},
      {"Abs", [](double a, double) { return std::abs(a); }},
      {"Sign", [](double a, double) -> double { return (a > 0) - (a < 0); }},
      {"Relu", [](double a, double) { return std::max(a, 0.0); }},
      {"Floor", [](double a, double) { return std::floor(a); }},
      {"Ceil", [](double a, double) { return std::ceil(a); }},
      {"Round", [](double a, double) { return std::nearbyint(a); }},
      {"Sqrt", [](double a, double) { return std::sqrt(a); }},
      {"Reciprocal", [](double a, double) { return 1 / a; }},
      {"Exp", [](double a, double) { return std::exp(a); }},
      {"Log", [](double a, double) { return std::log(a); }},
      {"Cast", [](double a, double) { return a; }},
      {"CastLike", [](double a, double) { return a; }}};
  const auto found = functions.find(type);
  return found != functions.end() ? found->second : nullptr;
}

std::optional<Numbers> fold_elementwise(const GraphNode& node, const Tensor& result) {
  const Arithmetic function = arithmetic_of(node.integer("fmod", 0) != 0 ? "fmod" : node.type);
  if (function == nullptr && !node.is("Where Clip")) return std::nullopt;
  return each_index(result, [&](const Index& index) {
    const auto at = [&](std::size_t input) { return repeated_at(node.input(input), index); };
    if (node.is("Where")) return at(at(0) != 0 ? 1 : 2);
    if (node.is("Clip")) {
      const auto bound = [&](std::size_t input, const char* key, double none) {
        const Numbers& listed = node.attribute(key).floats;
        return node.optional(input) != nullptr ? at(input) : listed.empty() ? none : listed.front();
      };
      return std::min(std::max(at(0), bound(1, "min", -HUGE_VAL)), bound(2, "max", HUGE_VAL));
    }
    double value = at(0);
    if (!is_variadic(node)) return function(value, 0);
    for (std::size_t i = 1; i < node.inputs.size(); ++i) value = function(value, at(i));
    return value;
  });
}

std::optional<Numbers> fold_reduction(const GraphNode& node, const Tensor& result) {
  const Tensor& data = node.input(0);
  if (!node.is("ReduceSum ReduceProd ReduceMin ReduceMax")) return std::nullopt;
  const Arithmetic function = arithmetic_of(std::string_view(node.type).substr(6));
  const std::vector<bool> is_reduced = reduced_axes(node);
  Numbers values(result.size(), node.is("ReduceMin")   ? HUGE_VAL
                                : node.is("ReduceMax") ? -HUGE_VAL
                                                       : node.is("ReduceProd"));
  for (Count at = 0; at < data.size(); ++at) {
    const Index index = index_of(at, data.shape);
    Count position = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      position = is_reduced[axis] ? position : position * data.shape[axis] + index[axis];
    values.at(position) = function(values.at(position), (*data.values)[at]);
  }
  return values;
}

double gathered_at(const GraphNode& node, const Index& index) {
  const Tensor& data = node.input(0);
  const Tensor& picks = node.input(1);
  const auto axis = static_cast<Count>(data.axis(node.integer("axis", 0)));
  const Count pick =
      whole(value_at(picks, {index.begin() + axis, index.begin() + axis + picks.rank()}));
  Index source(index.begin(), index.begin() + axis);
  source.push_back(pick < 0 ? pick + data.side(axis) : pick);
  source.insert(source.end(), index.begin() + axis + picks.rank(), index.end());
  return value_at(data, source);
}

double concatenated_at(const GraphNode& node, Index index) {
  const Count axis = node.integer("axis", 0);
  Count& along = index[node.input(0).axis(axis)];
  std::size_t part = 0;
  while (along >= node.input(part).side(axis)) along -= node.input(part++).side(axis);
  return value_at(node.input(part), index);
}

double transposed_at(const GraphNode& node, const Index& index) {
  Index source(index.size());
  for (std::size_t i = 0; i < index.size(); ++i)
    source[node.input(0).axis(node.integer("perm", -1 - static_cast<Count>(i), i))] = index[i];
  return value_at(node.input(0), source);
}

/// Only for updates of single values, which is how exporters edit a shape.
std::optional<Numbers> scattered(const GraphNode& node) {
  const Tensor& data = node.input(0);
  const Numbers& updates = node.values(2);
  if (std::ssize(node.values(1)) != product(std::ssize(updates), data.rank()) ||
      node.input(1).side(-1) != data.rank() || node.attributes.contains("reduction"))
    return std::nullopt;
  Numbers values = *data.values;
  for (auto pick = node.values(1).begin(); const double update : updates) {
    Index index;
    for (const Count side : data.shape) {
      const Count at = whole(*pick++);
      index.push_back(at < 0 ? at + side : at);
    }
    values[position_of(index, data.shape)] = update;
  }
  return values;
}

std::optional<Numbers> fold_movement(const GraphNode& node, const Tensor& result,
                                     std::span<const Tensor* const> earlier) {
  const Tensor& data = node.input(0);
  if (node.is("ScatterND")) return scattered(node);
  if (node.is("Expand Tile")) return each_index(result, std::bind_front(repeated_at, data));
  if (node.is("Gather")) return each_index(result, std::bind_front(gathered_at, std::cref(node)));
  if (result.rank() != data.rank()) return std::nullopt;
  if (node.is("Concat"))
    return each_index(result, std::bind_front(concatenated_at, std::cref(node)));
  if (node.is("Transpose"))
    return each_index(result, std::bind_front(transposed_at, std::cref(node)));
  if (!node.is("Slice Split")) return std::nullopt;
  std::vector<SliceRange> ranges(data.shape.size());
  if (node.is("Slice")) ranges = slice_ranges(node);
  for (const Count axis = node.integer("axis", 0); const Tensor* part : earlier)
    ranges[data.axis(axis)].first += part->side(axis);
  return each_index(result, [&](Index index) {
    for (std::size_t i = 0; i < index.size(); ++i)
      index[i] = ranges[i].first + index[i] * ranges[i].step;
    return value_at(data, index);
  });
}

}  // namespace

std::optional<Numbers> fold(const GraphNode& node, const Tensor& result,
                            std::span<const Tensor* const> earlier) {
  if (result.size() > max_folded_values) return std::nullopt;
  if (node.is("Constant")) return result.values;
  if (node.is("Size")) return Numbers{real(node.input(0).size())};
  if (node.is("Shape"))
    return each_index(result, [part = shape_part(node)](const Index& index) {
      return real(part[index.front()]);
    });
  const auto lacks_values = [](const Tensor* input) { return input != nullptr && !input->values; };
  if (node.inputs.empty() || std::ranges::any_of(node.inputs, lacks_values)) return std::nullopt;
  if (node.is("ConstantOfShape")) {
    const auto& value = node.attribute("value").tensor;
    if (value && (!value->values || value->size() != 1)) return std::nullopt;
    return Numbers(result.size(), value ? value->values->front() : 0);
  }
  if (node.is("Range"))
    return each_index(result, [&](const Index& index) {
      return node.values(0).front() + real(index.front()) * node.values(2).front();
    });
  if (function_of(node)) return fold_elementwise(node, result);
  return is_reduction(node) ? fold_reduction(node, result) : fold_movement(node, result, earlier);
}

}  // namespace xsim::onnx_import
