#pragma once

#include "sim/machine/machine.hpp"

namespace xsim {

/// Where a machine multiplies values of some dtype, and what it converts them to first.
struct ArithmeticPath {
  bool on_lanes = false;
  Dtype dtype = Dtype::bf16;
  /// Whether `dtype` is the stack's `fallback_dtype`.
  bool is_fallback = false;
};

/// The matrix units if they have the dtype, or one that software converts it to; else the lanes.
ArithmeticPath path_for(const Machine& machine, Dtype activations);
ArithmeticPath lanes_path(const Machine& machine, Dtype activations);
const Component& unit_on(const Machine& machine, ArithmeticPath path);
double peak_flops_on(const Machine& machine, ArithmeticPath path);
/// A note for the report if the machine lacks the dtype; else empty.
std::string fallback_note(const Machine& machine, Dtype activations);

}  // namespace xsim
