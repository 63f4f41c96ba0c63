#pragma once

#include <span>

#include "sim/base/result.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/machine/machine.hpp"
#include "sim/studies/validate/measurements.hpp"

namespace xsim {

/// What the simulator says of one run of a case.
struct Prediction {
  /// Why the machine cannot run it; empty if it can.
  std::string reason;
  double time_us = 0;
  double roofline_us = 0;
  /// The useful arithmetic at the units' peak, and each operand once at the memory's.
  double compute_roof_us = 0;
  double memory_roof_us = 0;
  std::string bottleneck;
  std::string tiling;
  Count blocks = 0;
  double waves = 0;
  /// The lowest at which it ran.
  double clock_hz = 0;
  std::vector<std::string> notes;
  /// How much longer it takes on each changed machine; not a number where it does not run.
  std::vector<double> changes_us;

  [[nodiscard]] bool ran() const { return reason.empty(); }
};

Prediction predict(const Machine& machine, const Case& subject, Fidelity fidelity,
                   std::span<const Machine> changed = {});
/// How much longer each row takes on each of `changed` than on `base`, in microseconds:
/// [machine][row], and not a number where it does not run. Both sides take the base's tilings and a
/// rough sample, which costs little and whose errors mostly cancel.
std::vector<std::vector<double>> predict_changes(const Machine& base,
                                                 std::span<const Machine> changed,
                                                 std::span<const Measurement> rows,
                                                 Fidelity fidelity, const Workers& workers);

std::vector<Prediction> predict(const Machine& machine, std::span<const Measurement> rows,
                                Fidelity fidelity, const Workers& workers,
                                std::span<const Machine> changed = {});

}  // namespace xsim
