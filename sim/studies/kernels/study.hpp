#pragma once

#include <memory>

#include "sim/studies/common/study.hpp"
#include "sim/studies/kernels/suite_report.hpp"

namespace xsim::studies {

struct KernelsRequest {
  /// Empty for the bundled suite.
  std::string workload{};
  Overrides overrides{};
  Count jobs = 0;
  /// avx512, avx2 or portable; empty for the best that this computer has.
  std::string isa{};
  /// The threads for ops that set none; 0 chooses by the op's size.
  Count threads = 0;
  /// How long each kernel is timed.
  Count sample_ms = 200;
  /// How often all are timed; each keeps its fastest pass.
  Count passes = 1;
};

/// `failure` reports a wrong result or a missed budget.
struct KernelsResponse : Response {
  /// What `result` points into.
  std::shared_ptr<const Workload> workload;
  xsim::kernels::SuiteResult result;
};

/// Are the reference kernels right on this computer, and how fast are they?
[[nodiscard]] KernelsResponse kernels(const KernelsRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
