#pragma once

#include "sim/studies/common/study.hpp"
#include "sim/studies/serve/serving_run.hpp"

namespace xsim::studies {

struct ServeRequest {
  std::string machine{};
  /// An LLM. Its load is in its `serving` map, or among the overrides.
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  CacheOptions cache{};
  serving::Recording recording{};
};

struct ServeResponse : Response {
  ServingRun run;
};

/// What latency and throughput does a serving system have under a load?
[[nodiscard]] ServeResponse serve(const ServeRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
