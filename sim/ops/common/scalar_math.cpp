#include "sim/ops/common/scalar_math.hpp"

#include <cmath>
#include <numbers>

namespace xsim {

double apply(VectorFunction function, double x, double y) {
  using enum VectorFunction;
  switch (function) {
    case convert: return x;
    case add:
    case bias: return x + y;
    case subtract: return x - y;
    case multiply:
    case scale: return x * y;
    case divide: return x / y;
    case exp: return std::exp(x);
    case decay: return std::exp(-std::abs(x * y));
    case softplus: return std::log1p(std::exp(x));
    case sigmoid: return 1 / (1 + std::exp(-x));
    case tanh: return std::tanh(x);
    case relu: return std::max(x, 0.0);
    case silu: return x / (1 + std::exp(-x));
    case gelu: return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case swiglu: return apply(silu, x) * y;
    // A trace carries no positions. One fixed angle still shows that each value is rotated once.
    case rope: return x * std::cos(1.0);
    default: throw std::logic_error("this function needs a whole row");
  }
}

double dot(std::span<const double> x, std::span<const double> y) {
  // Independent sums, so that each addition need not wait for the last.
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + 4 <= x.size(); i += 4) {
    sums[0] += x[i] * y[i];
    sums[1] += x[i + 1] * y[i + 1];
    sums[2] += x[i + 2] * y[i + 2];
    sums[3] += x[i + 3] * y[i + 3];
  }
  for (; i < x.size(); ++i) sums[0] += x[i] * y[i];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace xsim
