#pragma once

#include "sim/studies/calibrate/fitted_config.hpp"
#include "sim/studies/calibrate/knob.hpp"
#include "sim/studies/common/varied_key.hpp"

namespace xsim {

/// More free parameters would let a fit hide the model's errors.
constexpr std::size_t max_knobs = 12;

struct FreeParameters {
  std::vector<Knob> knobs;
  /// The stacks to try besides the config's own.
  std::vector<Node> stacks;
};

/// A key that a fit may change.
struct FreeKey : VariedKey {
  /// Its two bounds, or for `stack` its choices. With none, the config gives them.
  std::vector<std::string> values{};
};

// Both throw InputError.
/// Reads KEY, KEY=LOW..HIGH or stack=NAME,NAME.
FreeKey parse_free_key(const std::string& text);
/// From the config's `free`, or else by its kind of machine; for a table of collectives, those of
/// the network. If any keys are `chosen`, only they are free.
FreeParameters free_parameters(const FittedConfig& config, const std::vector<FreeKey>& chosen,
                               bool is_of_network = false);

}  // namespace xsim
