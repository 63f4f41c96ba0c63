#include "sim/compile/lowering/window_loads.hpp"

#include <numeric>

namespace xsim {
namespace {

bool has_padding(const Slide& slide) { return slide.before > 0 || slide.after > 0; }

/// Clamps a position in the padding to the nearest one in the image.
Expr nearest(const Slide& slide, const Expr& position) {
  return has_padding(slide) ? min(slide.size - 1, max(0, position)) : position;
}

/// One tap of one window.
struct TapPlace {
  /// The output's plane, and which of the taps along z it is.
  Expr plane, layer;
  Expr y, x;

  TapPlace(const ImageWindow& window, const Expr& output, const Expr& tap) {
    const Count across = window.x.outputs();
    const Count per_plane = product(window.y.outputs(), across);
    const Expr place = window.planes() == 1 ? output : output % per_plane;
    const Expr row = tap / window.x.taps;
    plane = window.planes() == 1 ? Expr(0) : output / per_plane;
    layer = window.z.taps == 1 ? Expr(0) : row / window.y.taps;
    y = tap_position(window.y, place / across, window.z.taps == 1 ? row : row % window.y.taps);
    x = tap_position(window.x, output % across, tap % window.x.taps);
  }

  [[nodiscard]] Expr image_row(const ImageWindow& window) const {
    return input_plane(window, plane, layer) * window.y.size + nearest(window.y, y);
  }
  [[nodiscard]] Expr pixel(const ImageWindow& window) const {
    return image_row(window) * window.x.size + nearest(window.x, x);
  }
  [[nodiscard]] Expr is_real(const ImageWindow& window) const {
    return is_inside(window.y, y) * is_inside(window.x, x) *
           is_inside(window.z, depth_of(window, plane, layer));
  }
  /// As `pixel`, but in the output's plane, and clamped to its first or last pixel above or below
  /// the image, so that it never decreases from one window to the next.
  [[nodiscard]] Expr bounding_pixel(const ImageWindow& window) const {
    const Count pixels = product(window.y.size, window.x.size);
    return plane * pixels + min(pixels - 1, max(0, y * window.x.size + nearest(window.x, x)));
  }
};

/// An upper bound on the pixels that `rows` consecutive windows span, for each tap along z.
Count longest_range_of(const ImageWindow& window, Count rows) {
  const Slide& y = window.y;
  const Count across = window.x.outputs();
  const Count next_images =
      window.planes() == 1 ? 0 : ceil_div(rows - 1, product(y.outputs(), across));
  const Count skipped_rows = std::max<Count>(0, y.size - product(y.outputs(), y.stride));
  const Count rows_of_padding =
      std::max<Count>(0, y.before - y.reach() + 1) + std::max<Count>(0, y.after - y.reach() + 1);
  const Count image_rows = product(ceil_div(rows - 1, across), y.stride) + y.reach() +
                           product(next_images, skipped_rows) + rows_of_padding;
  return product(std::min(image_rows, product(window.planes(), y.size)), window.x.size);
}

}  // namespace

Expr tap_position(const Slide& slide, const Expr& output, const Expr& tap) {
  return output * slide.stride + (tap * slide.dilation - slide.before);
}

Expr is_inside(const Slide& slide, const Expr& position) {
  return has_padding(slide) ? less(max(0 - position, position - (slide.size - 1)), 1) : 1;
}

Expr depth_of(const ImageWindow& window, const Expr& plane, const Expr& layer) {
  return tap_position(window.z, plane % window.z.outputs(), layer);
}

Expr input_plane(const ImageWindow& window, const Expr& plane, const Expr& layer) {
  if (!window.is_volume()) return plane;
  return plane / window.z.outputs() * window.z.size +
         nearest(window.z, depth_of(window, plane, layer));
}

WindowGather::WindowGather(const ImageWindow& window, Count step) : window_(window), step_(step) {
  // Without dilation, a row of taps is one run of the image.
  const bool joins_taps = window.x.dilation == 1 && window.x.taps <= window.x.size;
  const Count run = product(window.channels, joins_taps ? window.x.taps : 1);
  piece_ = step >= product(window.channels, window.taps()) ? run : std::gcd(run, step);
}

InputTile WindowGather::load(KernelBuilder& kernel, const Expr& image, Dtype dtype,
                             const StreamTile& tile) const {
  const Count channels = window_.channels;
  const Count image_width = product(window_.x.size, channels);
  const bool spans_pixels = channels % piece_ != 0;
  const Expr pieces =
      piece_ == step_ ? Expr(1) : kernel.let("pieces", (tile.cols + (piece_ - 1)) / piece_);
  const auto place_of = [&](const Expr& row, const Expr& k) {
    return TapPlace(window_, tile.row + row, k / channels);
  };
  // Along a row of the image, in values. A piece that would reach into the padding is moved inside.
  const auto wanted_start = [&](const Expr& row, const Expr& k) {
    return place_of(row, k).x * channels + k % channels;
  };
  const auto loaded_start = [&](const Expr& row, const Expr& k) {
    if (!spans_pixels) return nearest(window_.x, place_of(row, k).x) * channels + k % channels;
    const Expr wanted = wanted_start(row, k);
    return has_padding(window_.x) ? min(image_width - piece_, max(0, wanted)) : wanted;
  };

  const Expr row = KernelBuilder::row() / pieces;
  const Expr k = tile.col + KernelBuilder::row() % pieces * piece_;
  InputTile input{{image, tile.rows * pieces, piece_, row_bytes(dtype, 1),
                   place_of(row, k).image_row(window_) * image_width + loaded_start(row, k)}};
  if (!has_padding(window_.z) && !has_padding(window_.y) && !has_padding(window_.x)) return input;

  // A run lies within one pixel, so all of it is padding or none.
  const Count run = std::gcd(piece_, channels);
  const Expr runs = pieces * (piece_ / run);
  const Expr run_row = KernelBuilder::row() / runs;
  const Expr run_k = tile.col + KernelBuilder::row() % runs * run;
  const Expr piece_k = run_k / piece_ * piece_;
  const Expr shift = spans_pixels && has_padding(window_.x)
                         ? wanted_start(run_row, piece_k) - loaded_start(run_row, piece_k)
                         : 0;
  input.view = {
      unless_padding(place_of(run_row, run_k).is_real(window_), KernelBuilder::row() * run + shift),
      run};
  return input;
}

WindowCover::WindowCover(const ImageWindow& window, Count rows, Count depth)
    : window_(window),
      rows_(rows),
      depth_(depth),
      taps_(std::min(window.taps(), depth)),
      longest_range_(product(longest_range_of(window, rows), window.z.taps)) {}

/// A tile may start and end among the taps of a channel.
Count WindowCover::max_channels() const {
  return std::min(window_.channels, ceil_div(depth_ - 1, window_.taps()) + 1);
}

Count WindowCover::usual_channels() const {
  return depth_ % window_.taps() == 0 ? depth_ / window_.taps() : max_channels();
}

/// A matmul's input slot must be as large as its shape, even when read through a view.
Count WindowCover::room() const {
  return std::max(product(rows_, depth_),
                  product(std::min(longest_range_, product(rows_, taps_)), max_channels()));
}

double WindowCover::usual_pixels() const {
  if (gathers()) return real(rows_) * real(taps_);
  const double between_windows = real(window_.y.size) * real(window_.x.size) *
                                 real(window_.planes()) / real(window_.outputs());
  const double of_plane =
      real(rows_) * between_windows + real(window_.y.reach() - 1) * real(window_.x.size);
  return std::min(real(longest_range_), of_plane * real(window_.z.taps));
}

InputTile WindowCover::load(KernelBuilder& kernel, const Expr& image, Dtype dtype,
                            const StreamTile& tile) const {
  const Count taps = window_.taps();
  const Count pixel_bytes = row_bytes(dtype, window_.channels);
  const Expr channel = kernel.let("channel", tile.col / taps);
  const Expr channels =
      kernel.let("channels", (tile.col + tile.cols + (taps - 1)) / taps - channel);
  const Expr start = image + value_offset(dtype, channel);

  // The tile row that the current value belongs to.
  const Expr row = KernelBuilder::row() / tile.cols;
  const Expr col = KernelBuilder::row() % tile.cols;
  const Expr tap = (tile.col + col) % taps;
  const TapPlace place(window_, tile.row + row, tap);
  const auto view = [&](const Expr& loaded_pixel) {
    return View{unless_padding(place.is_real(window_),
                               loaded_pixel * channels + ((tile.col + col) / taps - channel))};
  };

  if (gathers()) {
    const bool has_all_taps = taps_ == taps;
    const Expr nth = KernelBuilder::row() % taps_;
    const TapPlace gathered(window_, tile.row + KernelBuilder::row() / taps_,
                            has_all_taps ? nth : (tile.col + nth) % taps);
    return {{start, tile.rows * taps_, channels, pixel_bytes, gathered.pixel(window_)},
            view(row * taps_ + (has_all_taps ? tap : col))};
  }
  const Expr first = kernel.let("first", TapPlace(window_, tile.row, 0).bounding_pixel(window_));
  const Expr last = kernel.let("last", tile.row + tile.rows - 1);
  const Expr pixels = kernel.let(
      "pixels",
      less(0, tile.rows) * (TapPlace(window_, last, taps - 1).bounding_pixel(window_) - first + 1));
  const Expr in_range = (place.plane * window_.y.size + place.y) * window_.x.size + place.x - first;
  if (!window_.is_volume())
    return {{start + first * pixel_bytes, pixels, channels, pixel_bytes}, view(in_range)};
  // A volume has such a range for each tap along z.
  const Count plane_pixels = product(window_.y.size, window_.x.size);
  const Expr length = kernel.let("length", max(1, pixels));
  const Expr loaded = first + KernelBuilder::row() % length;
  const Expr plane = input_plane(window_, loaded / plane_pixels, KernelBuilder::row() / length);
  return {{start, pixels * window_.z.taps, channels, pixel_bytes,
           plane * plane_pixels + loaded % plane_pixels},
          view(place.layer * pixels + in_range)};
}

}  // namespace xsim
