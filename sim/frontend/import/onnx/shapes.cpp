#include "sim/frontend/import/onnx/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/frontend/import/onnx/operators.hpp"
#include "sim/frontend/import/onnx/windows.hpp"

namespace xsim::onnx_import {
namespace {

Element element_named(Count number) {
  if (number < 1 || number > static_cast<Count>(Element::fp4))
    throw ValueError(fmt::format("xsim knows no element type {}", number));
  return static_cast<Element>(number);
}

Element elementwise_type(const GraphNode& node) {
  if (node.is("Equal Less Greater LessOrEqual GreaterOrEqual IsNaN IsInf")) return Element::boolean;
  if (node.is("Cast")) return element_named(node.integer("to", 0));
  if (node.is("QuantizeLinear DequantizeLinear") && node.integer("output_dtype", 0) != 0)
    return element_named(node.integer("output_dtype", 0));
  if (node.is("QuantizeLinear"))
    return node.optional(2) != nullptr ? node.input(2).type : Element::uint8;
  return node.input(node.is("Where CastLike DequantizeLinear") ? 1 : 0).type;
}

Tensor elementwise_result(const GraphNode& node) {
  Tensor result{node.input(0).shape, elementwise_type(node)};
  for (std::size_t i = 1; is_variadic(node) && i < node.inputs.size(); ++i) {
    const Shape& other = node.input(i).shape;
    // Before operator set 7, `broadcast` laid the second input along an axis of the first.
    if (node.integer("broadcast", 0) == 0) result.shape = broadcast(result.shape, other);
  }
  return result;
}

Tensor constant_result(const GraphNode& node) {
  if (node.attributes.size() != 1) throw ValueError("it must have one attribute");
  const auto& [key, attribute] = *node.attributes.begin();
  if (attribute.tensor) return *attribute.tensor;
  const bool is_integer = key.starts_with("value_int");
  Numbers values = attribute.floats;
  for (const Count value : attribute.integers) values.push_back(real(value));
  const bool is_scalar = !key.ends_with('s') && values.size() == 1;
  return {is_scalar ? Shape() : Shape{std::ssize(values)},
          is_integer ? Element::int64 : Element::fp32, true, values};
}

Shape reshaped(const GraphNode& node) {
  const Tensor& data = node.input(0);
  Shape shape = node.list("shape", 1);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 0 && node.integer("allowzero", 0) == 0)
      shape[i] = data.side(static_cast<Count>(i));
  }
  if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
    *rest = 1;
    *rest = data.size() / std::max<Count>(1, size_of(shape));
  }
  return shape;
}

Count range_length(const GraphNode& node) {
  const auto bound = [&](std::size_t i) {
    if (node.values(i).size() != 1) throw ValueError("its inputs must be scalars");
    return node.values(i).front();
  };
  if (bound(2) == 0) throw ValueError("its step is 0");
  const double steps = (bound(1) - bound(0)) / bound(2);
  return std::max<Count>(0, whole(std::ceil(steps)));
}

Shape padded(const GraphNode& node) {
  Shape shape = node.input(0).shape;
  const std::vector<Count> pads = node.list("pads", 1);
  const std::vector<std::size_t> axes = axes_of(node.input(0), node.list("axes", 3));
  if (pads.size() != 2 * axes.size())
    throw ValueError(fmt::format("it has {} pads for {} axes", pads.size(), axes.size()));
  for (std::size_t i = 0; i < axes.size(); ++i)
    shape[axes[i]] = checked_add(shape[axes[i]], checked_add(pads[i], pads[i + axes.size()]));
  return shape;
}

Shape reduced(const GraphNode& node) {
  const std::vector<bool> is_reduced = reduced_axes(node);
  Shape shape;
  for (std::size_t i = 0; i < is_reduced.size(); ++i) {
    if (!is_reduced[i] || node.integer("keepdims", 1) != 0)
      shape.push_back(is_reduced[i] ? 1 : node.input(0).shape[i]);
  }
  return shape;
}

/// Without sizes the parts are equal, but for a shorter last one.
Inferred split_results(const GraphNode& node, std::size_t outputs) {
  const Tensor& data = node.input(0, 1);
  const std::size_t axis = data.axis(node.integer("axis", 0));
  const Count extent = data.shape[axis];
  std::vector<Count> sizes = node.list("split", 1);
  if (const auto parts = static_cast<Count>(outputs); sizes.empty()) {
    sizes.assign(outputs, ceil_div(extent, parts));
    sizes.back() = extent - (parts - 1) * sizes.back();
  }
  if (sizes.size() != outputs ||
      std::accumulate(sizes.begin(), sizes.end(), Count{0}, checked_add) != extent)
    throw ValueError(fmt::format("it cannot split {} into {} outputs of [{}]", extent, outputs,
                                 fmt::join(sizes, ", ")));
  Inferred parts;
  for (const Count size : sizes) {
    Tensor& part = parts.emplace_back().emplace(Tensor{data.shape, data.type});
    part.shape[axis] = size;
  }
  return parts;
}

/// For operators whose result has the type of their first input.
std::optional<Shape> shape_by_rule(const GraphNode& node) {
  if (node.type.ends_with("Normalization") || node.is("TensorScatter Softmax LogSoftmax Dropout"))
    return node.input(0).shape;
  if (node.is("Reshape")) return reshaped(node);
  if (node.is("Expand")) return broadcast(node.input(0).shape, node.list("shape", 1));
  if (node.is("Range")) return Shape{range_length(node)};
  if (node.is("Pad")) return padded(node);
  if (node.type.starts_with("Reduce")) return reduced(node);
  if (!node.is("Slice")) return image_shape(node);
  Shape shape;
  for (const SliceRange& range : slice_ranges(node)) shape.push_back(range.count);
  return shape;
}

}  // namespace

std::vector<std::size_t> axes_of(const Tensor& tensor, const std::vector<Count>& numbers) {
  std::vector<std::size_t> axes(numbers.empty() ? tensor.shape.size() : numbers.size());
  for (std::size_t i = 0; i < axes.size(); ++i)
    axes[i] = numbers.empty() ? i : tensor.axis(numbers[i]);
  return axes;
}

std::vector<SliceRange> slice_ranges(const GraphNode& node) {
  const Tensor& data = node.input(0);
  const std::vector<Count> starts = node.list("starts", 1);
  const std::vector<Count> ends = node.list("ends", 2);
  const std::vector<std::size_t> axes = axes_of(data, node.list("axes", 3));
  std::vector<Count> steps = node.list("steps", 4);
  steps.resize(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() < starts.size() ||
      std::ranges::count(steps, 0) > 0)
    throw ValueError("it needs an end and an axis for each start, and no step of 0");
  std::vector<SliceRange> ranges;
  ranges.reserve(data.shape.size());
  for (const Count side : data.shape) ranges.push_back({0, side});
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Count side = data.shape[axes[i]];
    if (side == 0) continue;
    const Count step = std::clamp(steps[i], -side, side);
    const auto position = [&](Count index, Count lowest) {
      return std::clamp(index < 0 ? index + side : index, lowest, step > 0 ? side : side - 1);
    };
    const Count first = position(starts[i], 0);
    const Count distance = step > 0 ? position(ends[i], 0) - first : first - position(ends[i], -1);
    ranges[axes[i]] = {first, ceil_div(std::max<Count>(0, distance), std::abs(step)), step};
  }
  return ranges;
}

Shape shape_part(const GraphNode& node) {
  const Tensor& data = node.input(0);
  const auto position = [&](Count index) {
    return std::clamp<Count>(index < 0 ? index + data.rank() : index, 0, data.rank());
  };
  const Count first = position(node.integer("start", 0));
  return {data.shape.begin() + first,
          data.shape.begin() + std::max(first, position(node.integer("end", data.rank())))};
}

std::vector<bool> reduced_axes(const GraphNode& node) {
  const std::vector<Count> numbers = node.list("axes", 1);
  std::vector<bool> is_reduced(node.input(0).shape.size());
  if (numbers.empty() && node.integer("noop_with_empty_axes", 0) != 0) return is_reduced;
  for (const std::size_t axis : axes_of(node.input(0), numbers)) is_reduced[axis] = true;
  return is_reduced;
}

std::optional<Inferred> infer_by_rule(const GraphNode& node, std::size_t outputs) {
  if (function_of(node)) return {{elementwise_result(node)}};
  if (node.is("Constant")) return {{constant_result(node)}};
  if (node.is("Shape")) return {{Tensor{{std::ssize(shape_part(node))}, Element::int64}}};
  if (node.is("Size")) return {{Tensor{{}, Element::int64}}};
  if (node.is("Split")) return split_results(node, outputs);
  if (node.is("ConstantOfShape")) {
    const auto& value = node.attribute("value").tensor;
    return {{Tensor{node.list("shape", 0), value ? value->type : Element::fp32}}};
  }
  const std::optional<Shape> shape = shape_by_rule(node);
  if (!shape) return std::nullopt;
  Inferred results{Tensor{*shape, node.input(0).type}};
  if (node.is("MaxPool Dropout"))
    results.emplace_back(Tensor{*shape, node.is("MaxPool") ? Element::int64 : Element::boolean});
  return results;
}

}  // namespace xsim::onnx_import
