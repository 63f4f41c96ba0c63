#pragma once

#include "sim/studies/capacity/capacity.hpp"
#include "sim/studies/common/study.hpp"

namespace xsim::studies {

struct CapacityRequest {
  std::string machine{};
  /// An LLM.
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  LatencyLimits limits{};
};

/// It has failed if no batch fits and keeps the limits.
struct CapacityResponse : Response {
  Capacity capacity;
};

/// What is the largest batch that fits, and keeps a latency?
[[nodiscard]] CapacityResponse capacity(const CapacityRequest& request,
                                        const Observer& observer = {});

}  // namespace xsim::studies
