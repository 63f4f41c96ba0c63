#pragma once

#include <span>

#include "sim/machine/component/vector_shape.hpp"

// The definitions that a trace's commands and the references have in common.
namespace xsim {

constexpr double norm_epsilon = 1e-5;

/// Applies an element-wise function. `y` is its second operand, if it has one.
double apply(VectorFunction function, double x, double y = 0);
double dot(std::span<const double> x, std::span<const double> y);

}  // namespace xsim
