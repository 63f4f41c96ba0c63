#pragma once

#include "sim/studies/calibrate/free_parameters.hpp"
#include "sim/studies/validate/prediction.hpp"

namespace xsim {

struct FitOptions {
  Fidelity fidelity = Fidelity::fast;
  /// The search stops before it has simulated its rows more often than this, but always takes one
  /// step.
  Count passes = 12;
  Workers workers{};
  std::function<void(const std::string&)> on_step{};
};

struct FittedValue {
  std::string key;
  std::string before;
  std::string after;
  std::string low;
  std::string high;
  bool has_effect = false;
  bool is_pinned = false;
  bool is_at_bound = false;
};

struct Fit {
  FittedConfig config;
  /// Empty if the config's own stack was best.
  std::string stack;
  std::vector<FittedValue> values;
};

/// Picks a stack, then moves the knobs by Gauss-Newton steps that a simulation must confirm.
/// `rows` must all run on `config`, and `before` is what it predicts for them.
Fit fit(const FittedConfig& config, const FreeParameters& free, std::span<const Measurement> rows,
        std::span<const Prediction> before, const FitOptions& options);

}  // namespace xsim
