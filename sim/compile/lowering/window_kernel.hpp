#pragma once

#include "sim/compile/lowering/task_mapping.hpp"
#include "sim/ir/graph/image_window.hpp"

namespace xsim {

/// Pooling or a depthwise convolution: `function` takes in each tap, channel by channel.
struct WindowWork {
  ImageWindow window;
  VectorFunction function{};
  std::optional<VectorFunction> epilogue{};

  [[nodiscard]] bool has_weights() const { return function == VectorFunction::multiply_add; }
  [[nodiscard]] bool has_addend() const { return epilogue && info(*epilogue).access.size() > 2; }
  [[nodiscard]] Count outputs(Count rows) const { return product(rows, window.x.outputs()); }
  /// The input pixels that `rows` output rows read.
  [[nodiscard]] Count pixels(Count rows) const {
    return product(std::min(window.y.size, (rows - 1) * window.y.stride + window.y.reach()),
                   window.x.size, window.z.taps);
  }
  /// All operands of a vector function must have at least as many rows as its result.
  [[nodiscard]] Count input_room(Count rows) const { return std::max(pixels(rows), outputs(rows)); }
};

/// `tensors` are the images, the weights, the output and the addend; those that it lacks are
/// absent.
Mapping map_windows(const WindowWork& work, const std::array<Expr, 4>& tensors,
                    const TaskContext& context);

}  // namespace xsim
