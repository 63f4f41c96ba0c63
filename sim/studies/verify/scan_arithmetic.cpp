#include "sim/studies/verify/scan_arithmetic.hpp"

#include <fmt/core.h>

#include <cmath>

namespace xsim {

bool run_across_rows(VectorFunction function, Count rows, Count cols,
                     std::vector<Values>& operands) {
  using enum VectorFunction;
  if ((function == decay_mask || function == invert_lower) && rows != cols)
    throw Fault(fmt::format("gives {} a tile that is not square", info(function).name));
  Values& out = operands[0];
  const Values& in = operands[1];
  // Row by row, so a value may use the results above it.
  const auto each = [&](const auto& value_at) {
    for (Count at = 0; at < rows * cols; ++at) out[at] = value_at(at, at / cols, at % cols);
    return true;
  };
  switch (function) {
    case linear_scan:
      return each([&](Count at, Count /*i*/, Count j) {
        return operands[3][j] = in[at] * operands[3][j] + operands[2][at];
      });
    case prefix_sum:
      return each(
          [&](Count at, Count i, Count /*j*/) { return in[at] + (i > 0 ? out[at - cols] : 0); });
    case decay_to_end:
      return each([&](Count at, Count /*i*/, Count j) {
        return std::exp(in[at] - in[(rows - 1) * cols + j]);
      });
    case decay_mask:
      return each([&](Count at, Count i, Count j) {
        return j <= i ? std::exp(in[j] - in[i]) * operands[2][at] : 0;
      });
    case invert_lower:
      return each([&](Count /*at*/, Count i, Count j) {
        double value = i == j ? 1 : 0;
        for (Count above = j; above < i; ++above)
          value -= in[i * cols + above] * out[above * cols + j];
        return value;
      });
    default: return false;
  }
}

}  // namespace xsim
