#pragma once

#include "sim/base/dtype.hpp"
#include "sim/machine/component/pipeline.hpp"

namespace xsim {

/// Instructions that make one vector of `to` from values in `from`: shifts, masks, table lookups
/// and scales, or the search for a block's scale.
Count conversion_steps(Dtype from, Dtype to);

/// One step along k of a matmul on a vector unit: `rows` x `cols` accumulators take the products
/// of `rows` operands of the input and `cols` of the weights.
struct MicroKernel {
  Count rows = 1;
  Count cols = 1;
  /// Instructions that each operand needs after its load.
  Count input_steps = 0;
  Count weight_steps = 0;
  /// Instructions that each product needs, to apply the scales of integer blocks.
  Count scale_steps = 0;
  /// Operands that one load instruction brings.
  Count operands_per_load = 1;

  auto operator<=>(const MicroKernel&) const = default;

  /// The accumulators, the shorter side's operands, and one for the other side's current operand.
  [[nodiscard]] Count registers() const { return rows * cols + std::min(rows, cols) + 1; }
  [[nodiscard]] std::vector<Instruction> body() const;
};

}  // namespace xsim
