#include "sim/ops/common/image_keys.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// Keeps the positions along a side, and their products, from overflowing.
constexpr Count longest_side = Count{1} << 28;
constexpr Count max_taps = Count{1} << 22;

Accepts<Sides> sides(Count minimum, Count maximum, std::size_t length) {
  const std::string forms =
      length == 2 ? "3, 3x5 or [3, 5]" : "1, 1x2 or [top, left, bottom, right]";
  return {forms, [=](const Node& node) {
            Sides given;
            for (const std::string& text : node.values()) {
              for (const std::string& side : split(lower(text), "x, "))
                given.push_back(
                    accepts::count(minimum, maximum).read(Node::scalar("", side, node.where)));
            }
            if (given.empty() || length % given.size() != 0)
              throw ValueError("write it as " + forms);
            Sides all(length);
            for (std::size_t i = 0; i < length; ++i) all[i] = given[i % given.size()];
            return all;
          }};
}

}  // namespace

Schema<ImageKeys> image_schema() {
  return Schema<ImageKeys>()
      .optional("batch", &ImageKeys::batch, dimension(), "1", "Images.")
      .required("height", &ImageKeys::height, accepts::count(1, longest_side),
                "Of the input, without its padding.")
      .required("width", &ImageKeys::width, accepts::count(1, longest_side),
                "Of the input, without its padding.")
      .required("channels", &ImageKeys::channels, dimension(), "Of the input.")
      .required("filter", &ImageKeys::filter, sides(1, max_taps, 2),
                "The window's height and width.")
      .optional("stride", &ImageKeys::stride, sides(1, max_taps, 2), "1",
                "From one window to the next.")
      .optional("padding", &ImageKeys::padding, sides(0, longest_side, 4), "0", "Around the input.")
      .optional("dilation", &ImageKeys::dilation, sides(1, max_taps, 2), "1",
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

}  // namespace xsim
