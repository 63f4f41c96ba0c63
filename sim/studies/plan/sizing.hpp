#pragma once

#include "sim/report/json.hpp"
#include "sim/studies/plan/layouts.hpp"
#include "sim/studies/serve/serving_run.hpp"

namespace xsim {

/// A machine, a precision and a layout, whose replicas and step limits are still open.
struct Candidate {
  Scenario scenario;
  const Node* machine = nullptr;
  /// What led from the user's scenario to this one.
  Choice changes;
  /// The chips of one replica, and the price of an hour of one chip.
  Count chips = 1;
  std::optional<double> price;
  /// The chips that more replicas do not add to: those of prefill workers.
  Count fixed_chips = 0;
  /// The number of requests is the planner's, which raises it until a run has settled.
  bool may_lengthen = false;
};

struct PlanGoal {
  /// The share of the requests that must keep each limit; absent for their mean.
  std::optional<double> quantile = 0.99;
  Count max_chips = 1024;
};

/// The fewest replicas that meet the limits, with the step limits that need the fewest: `machine`,
/// `chips`, `cost_per_hour`, `settings`, `ttft_s`, `tpot_s`, `strain`, `serving`, `curve` and
/// `warnings`. If none do, the nearest miss, with the limit that it `failed`. It takes more
/// replicas to be no slower.
[[nodiscard]] Json size_candidate(const Candidate& candidate, const PlanGoal& goal,
                                  CostLibrary& library);

}  // namespace xsim
