#pragma once

#include <iosfwd>

#include "sim/jobs/workers.hpp"
#include "sim/report/report.hpp"
#include "sim/studies/advise/remedies.hpp"

namespace xsim {

struct Outcome {
  double time_s = 0;
  double energy_j = 0;
  double area_mm2 = 0;
  double margin_s = 0;

  static Outcome of(const RunResult& run) {
    return {run.total.time_s, run.total.energy_j, run.area_mm2, run.total.margin_s};
  }
};

struct TriedRemedy {
  Remedy remedy;
  Outcome outcome{};
  /// The gain in throughput, and in energy for the same work.
  double speedup = 0;
  double energy_ratio = 0;
  double area_ratio = 0;
  /// The speed-up is within the error of `fast`.
  bool is_tie = false;
  /// The warnings that the baseline run did not have.
  std::vector<std::string> warnings{};
  /// Why the remedy cannot run; empty if it can.
  std::string error{};
};

struct Advice {
  RunResult run;
  Diagnosis diagnosis;
  /// The largest speed-up first.
  std::vector<TriedRemedy> trials{};
  std::vector<Remedy> untried{};
};

/// Simulates the first `max_tried` of `remedies`. `run_with` gives the run with one of them.
void try_remedies(Advice& advice, const std::vector<Remedy>& remedies, Count max_tried,
                  const Workers& workers,
                  const std::function<RunResult(const Overrides&)>& run_with);

/// Shows each remedy as flags to add to `command`, the baseline run's command line.
void write_advice(const Advice& advice, const std::vector<std::string>& command, Format format,
                  std::ostream& out);

}  // namespace xsim
