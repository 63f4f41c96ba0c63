#pragma once

#include "sim/ir/graph/image_window.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {

/// For y and x; a padding has those before, then those after.
using Sides = std::vector<Count>;

/// The keys of an op that slides a window over images.
struct ImageKeys {
  Count batch = 1, height = 1, width = 1, channels = 1, filters = 1, groups = 1;
  Sides filter, stride, padding, dilation;
  std::optional<VectorFunction> epilogue;
  Sparsity sparsity;
  std::size_t averages = 0;
};

Schema<ImageKeys> image_schema();
/// For a filter that sees so many channels. Throws ValueError if it is larger than the image.
ImageWindow window_of(const ImageKeys& keys, Count channels);

}  // namespace xsim
