#pragma once

#include "sim/studies/crossover/study.hpp"

namespace xsim {

/// What a crossover compares, by what, and along which axes.
struct Lineup {
  Objective objective;
  Axis axis;
  std::optional<Axis> row_axis;
  std::vector<Contest> contests;
  std::vector<Contender> contenders;
  /// The names of the contenders' machines.
  std::vector<std::string> machines;
};

/// Checks a request, and warns of what in it has no effect. Throws InputError.
Lineup read_lineup(const studies::CrossoverRequest& request, Monitor& monitor);

}  // namespace xsim
