#pragma once

#include "sim/studies/serving_tables/host_fit.hpp"

namespace xsim {

struct ServingScores {
  std::string machine;
  Fidelity fidelity = Fidelity::fast;
  /// The scores refer to its rows.
  std::shared_ptr<const ServingTable> table;
  std::vector<Score> scores;
  /// Of a calibration.
  std::vector<HostKey> fitted;
};

void write_scores(const ServingScores& scores, Format format, std::ostream& out);

}  // namespace xsim
