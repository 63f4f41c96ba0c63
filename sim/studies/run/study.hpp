#pragma once

#include "sim/machine/machine.hpp"
#include "sim/runtime/timeline/recorder.hpp"
#include "sim/studies/common/study.hpp"

namespace xsim::studies {

/// What a simulation keeps besides its result.
struct Recording {
  /// Gets every DRAM command of an exact run, as CSV.
  std::ostream* dram_log = nullptr;
  std::optional<TimelineRequest> timeline{};
  /// The location that errors about the timeline are reported at.
  Location timeline_where{"--timeline"};
};

struct RunRequest {
  std::string machine{};
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  /// A file that `tune` saved; empty for none.
  std::string tilings{};
  Recording recording{};
};

/// `failure` reports a missed budget.
struct RunResponse : Response {
  Machine machine;
  RunResult result;
  std::optional<Timeline> timeline;
};

/// How long does a workload take, and why?
[[nodiscard]] RunResponse run(const RunRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
