#pragma once

#include "sim/studies/crossover/best.hpp"
#include "sim/studies/crossover/metric.hpp"
#include "sim/studies/crossover/winner_map.hpp"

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
  /// The one of the two machines that `calibration` is of.
  std::string calibrated_machine{};

  /// Null if that value was not measured.
  [[nodiscard]] const TrialPair* measured_at(Count value) const {
    return measured && measured->points.contains(value) ? &measured->points.at(value) : nullptr;
  }
};

struct Findings {
  std::string workload;
  Axis axis;
  std::vector<Finding> contests;
  std::vector<std::string> warnings;
  Objective objective{};
  /// Of `crossover`: along one axis the best of all variants, or else a map and no contests.
  std::vector<BestRange> best{};
  std::optional<WinnerMap> map{};
};

/// The measurements that the predictions are checked against, if any.
struct Evidence {
  /// The reference kernels, timed on this computer.
  bool measures = false;
  /// A file of measurements, and the device to take from it.
  std::string measurements{};
  std::string device{};
};

Findings run_contests(const std::vector<Contest>& contests, const Evidence& evidence,
                      Trials& trials);

}  // namespace xsim
