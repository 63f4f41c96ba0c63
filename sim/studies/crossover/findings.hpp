#pragma once

#include "sim/studies/crossover/timers.hpp"

namespace xsim {

/// The result of comparing one variant with its baseline.
struct Finding {
  Contest contest;
  /// The machines of the baseline and of the variant.
  std::string machine;
  std::string variant_machine;
  /// Absent unless both machines are calibrated.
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

/// The measurements that the predictions are checked against, if any.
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
