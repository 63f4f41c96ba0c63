#include "sim/frontend/import/onnx/windows.hpp"

#include <fmt/format.h>

#include "sim/frontend/import/onnx/operators.hpp"
#include "sim/frontend/import/onnx/shapes.hpp"

namespace xsim::onnx_import {
namespace {

/// Keeps the positions along a side, and their products, from overflowing.
constexpr Count max_side = Count{1} << 28;

Slide slide_along(const GraphNode& node, std::size_t axis, std::size_t axes, Count taps) {
  Slide slide{node.input(0).shape[2 + axis],     taps,
              node.positive("strides", 1, axis), node.positive("dilations", 1, axis),
              node.integer("pads", 0, axis),     node.integer("pads", 0, axes + axis)};
  if (taps < 1 || std::min(slide.before, slide.after) < 0)
    throw ValueError("its window is empty, or its pads are negative");
  if (std::max({slide.size, slide.reach(), slide.stride, slide.before, slide.after}) > max_side)
    throw ValueError("a side of its image or window is over 2^28");
  const bool is_same = node.attribute("auto_pad").text.starts_with("SAME");
  Count outputs = ceil_div(slide.size, slide.stride);
  if (!is_same) {
    const Count room = slide.before + slide.size + slide.after - slide.reach();
    const bool rounds_up = node.integer("ceil_mode", 0) != 0;
    if (room < (rounds_up ? 1 - slide.stride : 0))
      throw ValueError(fmt::format("its window spans {}, and its input with the padding {}",
                                   slide.reach(), room + slide.reach()));
    outputs = (rounds_up ? room + slide.stride - 1 : room) / slide.stride + 1;
    // A window that would start in the padding at the far end is left out.
    if (rounds_up && (outputs - 1) * slide.stride >= slide.before + slide.size) --outputs;
  }
  const Count padding = (outputs - 1) * slide.stride + slide.reach() - slide.size;
  if (is_same) slide.before = std::max<Count>(0, padding) / 2;
  slide.after = std::max<Count>(0, padding - slide.before);
  return slide;
}

Shape windowed(const GraphNode& node) {
  const Tensor& image = node.input(0, 3);
  Shape shape{image.side(0), is_pool(node) ? image.side(1) : node.input(1, 3).side(0)};
  if (const Count groups = node.positive("group", 1); !is_pool(node)) {
    if (const Count channels = product(node.input(1).side(1), groups); channels != image.side(1))
      throw ValueError(fmt::format("its input has {} channels, and its weights are for {}",
                                   image.side(1), channels));
    if (shape[1] % groups != 0) throw ValueError("group must divide its filters");
  }
  for (const Slide& slide : slides_of(node)) shape.push_back(slide.outputs());
  return shape;
}

Shape resized(const GraphNode& node) {
  Shape shape = node.input(0).shape;
  const std::vector<std::size_t> axes = axes_of(node.input(0), node.attribute("axes").integers);
  const bool has_sizes = node.optional(3) != nullptr && node.input(3).size() > 0;
  const Numbers& given = has_sizes                ? node.values(3)
                         : node.inputs.size() > 1 ? node.values(node.inputs.size() > 2 ? 2 : 1)
                                                  : node.attribute("scales").floats;
  if (given.size() != axes.size())
    throw ValueError(
        fmt::format("it has {} scales or sizes for {} axes", given.size(), axes.size()));
  const std::string& policy = node.attribute("keep_aspect_ratio_policy").text;
  double common = policy == "not_larger" ? HUGE_VAL : 0;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const double ratio = share(given[i], real(shape[axes[i]]));
    common = policy == "not_larger" ? std::min(common, ratio) : std::max(common, ratio);
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Count& side = shape[axes[i]];
    // Runtimes scale in single precision, which decides some roundings.
    side = whole(!has_sizes                   ? as_element(real(side) * given[i], Element::fp32)
                 : policy.starts_with("not_") ? std::round(real(side) * common)
                                              : given[i]);
  }
  return shape;
}

Shape cropped_or_padded(const GraphNode& node) {
  Shape shape = node.input(0).shape;
  const std::vector<Count> sizes = node.list("shape", 1);
  const std::vector<std::size_t> axes = axes_of(node.input(0), node.attribute("axes").integers);
  if (sizes.size() != axes.size()) throw ValueError("it needs a size for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes[i];
  return shape;
}

Shape joined(Shape front, std::span<const Count> rest) {
  front.insert(front.end(), rest.begin(), rest.end());
  return front;
}

}  // namespace

std::vector<Slide> slides_of(const GraphNode& node) {
  const std::size_t axes = node.input(0, 3).shape.size() - 2;
  const std::span<const Count> filter = is_pool(node)
                                            ? std::span(node.attribute("kernel_shape").integers)
                                            : std::span(node.input(1, 3).shape).subspan(2);
  if (filter.size() != axes) throw ValueError("its filter and its input differ in rank");
  std::vector<Slide> slides;
  slides.reserve(axes);
  for (std::size_t axis = 0; axis < axes; ++axis)
    slides.push_back(slide_along(node, axis, axes, filter[axis]));
  return slides;
}

std::optional<Shape> image_shape(const GraphNode& node) {
  if (is_pool(node) || node.is("Conv")) return windowed(node);
  if (node.is("Resize Upsample")) return resized(node);
  if (node.is("CenterCropPad")) return cropped_or_padded(node);
  if (node.is("GridSample")) {
    const Shape& grid = node.input(1, 3).shape;
    return joined({node.input(0).side(0), node.input(0).side(1)},
                  std::span(grid).subspan(1, grid.size() - 2));
  }
  if (node.is("Col2Im"))
    return joined(
        {node.input(0).side(0),
         node.input(0).side(1) / std::max<Count>(1, size_of(node.list("block_shape", 2)))},
        node.list("image_shape", 1));
  if (!node.is("AffineGrid")) return std::nullopt;
  Shape shape = node.list("size", 1);
  if (shape.size() < 4) throw ValueError("its size needs four or five values");
  shape.erase(shape.begin() + 1);
  shape.push_back(std::ssize(shape) - 1);
  return shape;
}

}  // namespace xsim::onnx_import
