#pragma once

#include "sim/machine/machine.hpp"
#include "sim/studies/common/study.hpp"
#include "sim/studies/compare/compare_report.hpp"

namespace xsim::studies {

struct CompareRequest {
  std::vector<std::string> machines{};
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
};

struct CompareResponse : Response {
  /// No two have the same name.
  std::vector<Machine> machines;
  /// One for each machine.
  std::vector<RunResult> results;
};

/// Which machine is best for a workload?
[[nodiscard]] CompareResponse compare(const CompareRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
