#pragma once

#include "sim/studies/crossover/findings.hpp"

namespace xsim {

/// One choice that a runtime makes by size. Margins are the logarithm of the variant's speed-up.
struct Rule {
  std::string name;
  Axis axis;
  /// Holds enough of the contest to match rows of measurements to this rule.
  Contest contest;
  std::string machine;
  std::string variant_machine;
  std::map<Count, double> simulated;
  /// By size, the oldest first.
  std::map<Count, std::vector<double>> measured{};

  void learn(const Curve& curve);
  /// The size from which each choice holds, in order, and whether it is the variant.
  [[nodiscard]] std::vector<std::pair<Count, bool>> thresholds() const;
};

using Policy = std::vector<Rule>;

/// Builds a policy, corrected by any measurements in the findings.
Policy policy_of(const Findings& found);
/// Returns the number of pairs of rows that matched a rule.
Count learn_from(Policy& policy, const std::string& measurements, const std::string& device);

}  // namespace xsim
