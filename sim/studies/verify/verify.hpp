#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/ir/tile/trace.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

struct VerifyOptions {
  /// An op that does more in one run is skipped.
  Count max_macs = 10'000'000'000;
  Workers workers{};
};

struct OpVerdict {
  enum class Status { ok, failed, skipped };

  std::string name;
  std::string op;
  Status status = Status::ok;
  Count runs = 0;
  /// The results that were compared.
  Count values = 0;
  /// As a share of the largest of them.
  double worst_error = 0;
  /// What went wrong, or why it was skipped.
  std::string reason{};
};

/// Runs the launches of each op on numbers, and compares them with the oracle. Of the loops over
/// layers, tokens and repeats it takes the first and the last turn. `trace` is what `workload` maps
/// to on `machine` once its tilings are chosen.
std::vector<OpVerdict> verify(const Machine& machine, const Workload& workload, const Trace& trace,
                              const VerifyOptions& options = {});

}  // namespace xsim
