#pragma once

#include <span>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// Some of a phase's stages, or else some inner loops, that run `times` times.
struct LayerLoop {
  Count times = 1;
  std::vector<std::size_t> stages{};
  std::vector<LayerLoop> loops{};

  /// How often one iteration runs a stage.
  [[nodiscard]] Count runs_per_iteration(std::size_t stage) const;
};

/// Rolls layers, each given as the stages that it runs, into loops over their repeating patterns.
std::vector<LayerLoop> roll_layers(std::span<const std::vector<std::size_t>> layers);

}  // namespace xsim
