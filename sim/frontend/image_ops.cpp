#include "sim/frontend/image_ops.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// Keeps the positions along a side, and their products, far from wrapping.
constexpr Count longest_side = Count{1} << 28;
constexpr Count most_taps = Count{1} << 22;

/// For y and x; a padding has those before, then those after.
using Sides = std::vector<Count>;

Accepts<Sides> sides(Count least, Count most, std::size_t length) {
  const std::string forms =
      length == 2 ? "3, 3x5 or [3, 5]" : "1, 1x2 or [top, left, bottom, right]";
  return {
      forms, [=](const Node& node) {
        Sides given;
        for (const std::string& text : node.values()) {
          for (const std::string& side : split(lower(text), "x, "))
            given.push_back(accepts::count(least, most).read(Node::scalar("", side, node.where)));
        }
        if (given.empty() || length % given.size() != 0) throw ValueError("write it as " + forms);
        Sides all(length);
        for (std::size_t i = 0; i < length; ++i) all[i] = given[i % given.size()];
        return all;
      }};
}

struct ImageKeys {
  Count batch = 1, height = 1, width = 1, channels = 1, filters = 1, groups = 1;
  Sides filter, stride, padding, dilation;
  std::optional<VectorFunction> epilogue;
  Sparsity sparsity;
  std::size_t averages = 0;
};

Schema<ImageKeys> image_schema() {
  return Schema<ImageKeys>()
      .optional("batch", &ImageKeys::batch, dimension(), "1", "Images.")
      .required("height", &ImageKeys::height, accepts::count(1, longest_side),
                "Of the input, without its padding.")
      .required("width", &ImageKeys::width, accepts::count(1, longest_side),
                "Of the input, without its padding.")
      .required("channels", &ImageKeys::channels, dimension(), "Of the input.")
      .required("filter", &ImageKeys::filter, sides(1, most_taps, 2),
                "The window's height and width.")
      .optional("stride", &ImageKeys::stride, sides(1, most_taps, 2), "1",
                "From one window to the next.")
      .optional("padding", &ImageKeys::padding, sides(0, longest_side, 4), "0", "Around the input.")
      .optional("dilation", &ImageKeys::dilation, sides(1, most_taps, 2), "1",
                "From one tap to the next.");
}

ImageWindow window_of(const ImageKeys& keys, Count channels) {
  const auto slide = [&](std::size_t side, Count size, const char* name) {
    const Slide result{size,
                       keys.filter[side],
                       keys.stride[side],
                       keys.dilation[side],
                       keys.padding[side],
                       keys.padding[side + 2]};
    if (const Count padded = result.before + size + result.after; result.reach() > padded)
      throw ValueError(fmt::format("the filter spans {}, and the {} with its padding is {}",
                                   result.reach(), name, padded));
    return result;
  };
  return {keys.batch, channels, slide(0, keys.height, "height"), slide(1, keys.width, "width")};
}

void build_conv(const ImageKeys& keys, Op& op, Allocator& memory) {
  if (keys.channels % keys.groups != 0 || keys.filters % keys.groups != 0)
    throw ValueError(fmt::format("groups, {}, must divide channels and filters", keys.groups));
  const ImageWindow window = window_of(keys, keys.channels / keys.groups);
  add_whole_matmul({.shape = {window.outputs(), keys.filters / keys.groups,
                              product(window.taps(), window.channels)},
                    .batch = keys.groups,
                    .epilogue = keys.epilogue,
                    .window = window.is_pointwise() ? std::nullopt : std::optional(window),
                    .sparsity = keys.sparsity,
                    .has_group_biases = keys.epilogue == VectorFunction::bias},
                   op, memory);
}

}  // namespace

OpKind conv_kind() {
  return make_kind(
      "conv", "A convolution. With as many groups as channels, it is depthwise.",
      image_schema()
          .required("filters", &ImageKeys::filters, dimension(), "Channels of the output.")
          .optional("groups", &ImageKeys::groups, dimension(), "1",
                    "Each has its own share of the channels and of the filters.")
          .optional("epilogue", &ImageKeys::epilogue, accepts_epilogue(), "none",
                    "Applied in the same kernel; add is a residual connection.")
          .optional("sparsity", &ImageKeys::sparsity, accepts_sparsity(), "1:1",
                    "At most N of each M weights of a filter are not zero."),
      build_conv);
}

OpKind pool_kind() {
  return make_kind(
      "pool", "The maximum or the average of each window, channel by channel.",
      image_schema().optional("function", &ImageKeys::averages, accepts::word({"max", "average"}),
                              "max", "What it takes of a window."),
      [](const ImageKeys& keys, Op& op, Allocator& memory) {
        const ImageWindow window = window_of(keys, keys.channels);
        op.tasks.push_back(
            {PoolTask{window,
                      keys.averages != 0 ? VectorFunction::accumulate : VectorFunction::maximum},
             {memory.allocate(tile_bytes(op.precision.activations, window.pixels(), keys.channels)),
              memory.allocate(
                  tile_bytes(op.precision.activations, window.outputs(), keys.channels))}});
      });
}

}  // namespace xsim
