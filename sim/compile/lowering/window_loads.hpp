#pragma once

#include "sim/compile/lowering/tiles.hpp"
#include "sim/ir/graph/image_window.hpp"

// How tiles of a convolution's input come from its image, which lies as [image][z][y][x][channel],
// one group after another. A tile's rows are windows, and its columns run along k.
namespace xsim {

/// The loaded region of an input, and the view through which a command reads the tile's rows.
struct InputTile {
  Region region;
  View view{};
};

/// Where a tap falls along one side; in the padding it is outside 0 to `slide.size`.
Expr tap_position(const Slide& slide, const Expr& output, const Expr& tap);
/// 1 if that position is not in the padding.
Expr is_inside(const Slide& slide, const Expr& position);
/// Where tap number `layer` along z falls for a plane of the output.
Expr depth_of(const ImageWindow& window, const Expr& plane, const Expr& layer);
/// The plane of the input that is nearest to that place, counted through all images.
Expr input_plane(const ImageWindow& window, const Expr& plane, const Expr& layer);
/// The start of a View: `index` if `is_real` is 1, and padding if it is 0.
inline Expr unless_padding(const Expr& is_real, const Expr& index) {
  return is_real.is(1) ? index : is_real * (index + 1) - 1;
}

/// Behind caches, k runs over the taps and within each over the channels. Every window gathers its
/// pixels again, and the caches make that cheap.
class WindowGather {
 public:
  /// Tiles start at multiples of `step` along k.
  WindowGather(const ImageWindow& window, Count step);

  /// The number of values that are contiguous in both the image and every tile: one row of the
  /// gather.
  [[nodiscard]] Count piece() const { return piece_; }
  InputTile load(KernelBuilder& kernel, const Expr& image, Dtype dtype,
                 const StreamTile& tile) const;

 private:
  ImageWindow window_;
  Count step_;
  Count piece_;
};

/// Out of a scratchpad, k runs over the channels and within each over the taps. A tile loads its
/// channels of all the pixels from its first window to its last, or gathers those of each window if
/// they are fewer.
class WindowCover {
 public:
  /// For tiles of at most `rows` x `depth`.
  WindowCover(const ImageWindow& window, Count rows, Count depth);

  /// The values that a slot must hold.
  [[nodiscard]] Count room() const;
  /// What a tile loads on average.
  [[nodiscard]] double usual_pixels() const;
  [[nodiscard]] Count usual_channels() const;
  InputTile load(KernelBuilder& kernel, const Expr& image, Dtype dtype,
                 const StreamTile& tile) const;

 private:
  [[nodiscard]] Count max_channels() const;
  [[nodiscard]] bool gathers() const { return longest_range_ > product(rows_, taps_); }

  ImageWindow window_;
  Count rows_;
  Count depth_;
  /// The number of a window's taps that one tile uses.
  Count taps_;
  Count longest_range_;
};

}  // namespace xsim
