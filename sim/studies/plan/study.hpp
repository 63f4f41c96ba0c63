#pragma once

#include "sim/studies/common/study.hpp"
#include "sim/studies/plan/plan_report.hpp"

namespace xsim::studies {

struct PlanRequest {
  std::vector<std::string> machines{};
  /// An LLM. Its load and its limits are keys of `serving`, in it or among the overrides.
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  CacheOptions cache{};
  PlanGoal goal{};
  /// Keys to search besides, or in place of, the usual ones.
  std::vector<GridAxis> axes{};
  /// By default cost, if every machine has a price.
  std::optional<PlanOrder> order{};
};

/// `failure` is set if no plan meets the limits.
struct PlanResponse : Response {
  Plans plans;
};

/// Which deployment serves a load within its limits on the fewest chips, or at the least cost?
[[nodiscard]] PlanResponse plan(const PlanRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
