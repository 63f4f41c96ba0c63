#pragma once

#include "sim/frontend/tiling_file.hpp"
#include "sim/studies/common/study.hpp"
#include "sim/studies/tune/tune_report.hpp"

namespace xsim::studies {

struct TuneRequest {
  std::string machine{};
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  /// The tilings to simulate for each op.
  Count candidates = 24;
};

struct TuneResponse : Response {
  /// `write_tilings` stores the best, for the `tilings` of a run.
  TuneResult result;
};

/// Which tiling is best for each op?
[[nodiscard]] TuneResponse tune(const TuneRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
