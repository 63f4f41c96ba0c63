#pragma once

#include "sim/studies/crossover/timers.hpp"

namespace xsim {

/// What became of one contest.
struct Finding {
  Contest contest;
  /// The baseline's, and the variant's.
  std::string machine;
  std::string variant_machine;
  /// Absent unless both are calibrated.
  std::optional<Calibration> calibration;
  Curve predicted;
  std::optional<Curve> measured;
};

struct Findings {
  std::string workload;
  Axis axis;
  std::vector<Finding> contests;
  std::vector<std::string> warnings;
};

/// What the predictions are held against, if anything.
struct Evidence {
  /// The reference kernels, timed on this computer.
  bool measures = false;
  /// A file of measurements, and the device to take from it.
  std::string measurements{};
  std::string device{};
};

Findings run_contests(const std::vector<Contest>& contests, const Axis& axis,
                      const Evidence& evidence, Fidelity fidelity, const Workers& workers);

}  // namespace xsim
