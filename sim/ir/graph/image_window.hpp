#pragma once

#include <string>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// How a filter slides along one side of an image.
struct Slide {
  Count size = 1;
  Count taps = 1;
  Count stride = 1;
  Count dilation = 1;
  /// The padding.
  Count before = 0;
  Count after = 0;

  [[nodiscard]] Count reach() const { return product(taps - 1, dilation) + 1; }
  [[nodiscard]] Count outputs() const { return (before + size + after - reach()) / stride + 1; }
  /// The positions, padding aside, that some tap falls on.
  [[nodiscard]] Count touched() const;
};

/// A sliding filter window over images in NHWC layout.
struct ImageWindow {
  Count images = 1;
  /// The channels that one filter reads.
  Count channels = 1;
  Slide y, x;
  /// Across the planes of a volume, which lies as NDHWC. Only a convolution has one.
  Slide z{};

  [[nodiscard]] Count taps() const { return product(z.taps, y.taps, x.taps); }
  /// The values under all windows, however often they overlap.
  [[nodiscard]] double windowed_values() const {
    return real(outputs()) * real(taps()) * real(channels);
  }
  /// The planes of the output.
  [[nodiscard]] Count planes() const { return product(images, z.outputs()); }
  [[nodiscard]] bool is_volume() const { return z.size > 1 || z.taps > 1 || z.outputs() > 1; }
  [[nodiscard]] Count pixels() const { return product(product(images, z.size), y.size, x.size); }
  [[nodiscard]] Count outputs() const { return product(planes(), y.outputs(), x.outputs()); }
  [[nodiscard]] Count touched_pixels() const {
    return product(product(images, z.touched()), y.touched(), x.touched());
  }
  /// Whether each output depends only on the pixel at the same position.
  [[nodiscard]] bool is_pointwise() const {
    return taps() == 1 && outputs() == pixels() && touched_pixels() == pixels();
  }
  [[nodiscard]] std::string text() const;
};

}  // namespace xsim
