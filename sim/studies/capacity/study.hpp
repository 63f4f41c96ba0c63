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

/// `failure` is set if no batch fits and meets the limits.
struct CapacityResponse : Response {
  Capacity capacity;
};

/// What is the largest batch that fits, and keeps a latency?
[[nodiscard]] CapacityResponse capacity(const CapacityRequest& request,
                                        const Observer& observer = {});

}  // namespace xsim::studies
