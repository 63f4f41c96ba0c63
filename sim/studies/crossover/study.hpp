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

struct Study {
  std::string workload;
  Axis axis;
  std::vector<Finding> findings;
  std::vector<std::string> warnings;
};

struct StudyOptions {
  Fidelity fidelity = Fidelity::fast;
  Workers workers{};
  bool measures = false;
  /// A file of measurements, and the device to take from it.
  std::string measurements{};
  std::string device{};
};

Study run_study(const std::vector<Contest>& contests, const Axis& axis,
                const StudyOptions& options);

}  // namespace xsim
