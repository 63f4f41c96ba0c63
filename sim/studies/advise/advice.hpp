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
  /// Of the throughput, and of the energy for the same work.
  double speedup = 0;
  double energy_ratio = 0;
  double area_ratio = 0;
  /// The speed-up is less than `fast` can tell from none.
  bool is_tie = false;
  /// Those that the run as it is did not have.
  std::vector<std::string> warnings{};
  /// Why it cannot run, or else empty.
  std::string error{};
};

struct Advice {
  RunResult run;
  Diagnosis diagnosis;
  /// The command that gives `run`.
  std::vector<std::string> command;
  /// The largest speed-up first.
  std::vector<TriedRemedy> trials{};
  std::vector<Remedy> untried{};
};

/// Simulates the first `most` of `remedies`. `run_with` gives the run with some flags added.
void try_remedies(Advice& advice, const std::vector<Remedy>& remedies, Count most,
                  const Workers& workers,
                  const std::function<RunResult(const std::vector<std::string>&)>& run_with);

void write_advice(const Advice& advice, Format format, std::ostream& out);

}  // namespace xsim
