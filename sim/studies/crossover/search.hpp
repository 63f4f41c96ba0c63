#pragma once

#include "sim/studies/crossover/trials.hpp"

namespace xsim {

/// Samples each contest along the axis and narrows in on its crossings.
class Search {
 public:
  Search(const std::vector<Contest>& contests, Trials& trials)
      : contests_(&contests), trials_(&trials), curves_(contests.size()) {}

  /// `ties` has each contest's tie threshold. Throws InputError if none runs at any value.
  void run(const std::vector<double>& ties);
  /// Adds these values to each contest's curve.
  void sample(const std::vector<std::vector<Count>>& values);
  [[nodiscard]] const std::vector<Curve>& curves() const { return curves_; }

 private:
  /// Adds the edges of fit that need no run, and returns the values to run next.
  std::vector<Count> refine(std::size_t contest, Count grain);

  const std::vector<Contest>* contests_;
  Trials* trials_;
  std::vector<Curve> curves_;
};

}  // namespace xsim
