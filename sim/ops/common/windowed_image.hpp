#pragma once

#include "sim/compile/lowering/backend.hpp"
#include "sim/ir/graph/image_window.hpp"
#include "sim/machine/component/vector_shape.hpp"
#include "sim/ops/common/value_memory.hpp"

// The reference's plain loops over an image that lies as [image][z][y][x][channel].
namespace xsim {

/// An image in memory, and a filter's places on it.
struct WindowedImage {
  ValueMemory* memory = nullptr;
  Count address = 0;
  Dtype dtype = Dtype::bf16;
  ImageWindow window;

  /// The channels under each tap of one output's window; none for a tap in the padding.
  [[nodiscard]] std::vector<Values> taps_of(Count output) const;
  /// `taps_of` as one row with zeros for padding.
  [[nodiscard]] Values row_of(Count output, WindowOrder order) const;
  /// The maximum or the sum of each channel; 0 for a window that lies wholly in the padding.
  [[nodiscard]] Values pooled(Count output, VectorFunction function) const;
};

}  // namespace xsim
