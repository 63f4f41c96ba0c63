#pragma once

#include "sim/studies/calibrate/fitted_config.hpp"
#include "sim/studies/calibrate/knob.hpp"

namespace xsim {

/// More free parameters would let a fit hide the model's errors.
constexpr std::size_t max_knobs = 12;

struct FreeParameters {
  std::vector<Knob> knobs;
  /// The stacks to try besides the config's own.
  std::vector<Node> stacks;
};

/// From the config's `free`, or else by its kind of machine. Each of `flags` is KEY or
/// KEY=LOW..HIGH, and if there are any, only they are free. Throws InputError.
FreeParameters free_parameters(const FittedConfig& config, const std::vector<std::string>& flags);

}  // namespace xsim
