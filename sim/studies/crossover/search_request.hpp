#pragma once

#include "sim/studies/common/monitor.hpp"
#include "sim/studies/crossover/findings.hpp"

// What `crossover` and `dispatch` share. They differ only in their contests.
namespace xsim::studies {

struct SearchRequest {
  std::vector<std::string> machines{};
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  /// None for the usual axis of the workload.
  std::optional<Axis> vary{};
  Evidence evidence{};
};

struct SearchResponse : Response {
  /// `policy_of` turns them into thresholds.
  Findings findings;
};

/// The workload as the user gave it, on each machine.
[[nodiscard]] std::vector<Variant> usual_variants(const SearchRequest& request);

/// Warns of the request's keys that the axis replaces.
void warn_of_replaced_keys(const SearchRequest& request, const Axis& axis, const Variant& usual,
                           Monitor& monitor);

/// The timer of one batch, which reports its progress.
[[nodiscard]] Timer batch_timer(const SearchRequest& request, const Axis& axis, Metric metric,
                                Monitor& monitor);

/// Runs the contests against the request's evidence, and gives their warnings.
[[nodiscard]] Findings search_along(const std::vector<Contest>& contests,
                                    const SearchRequest& request, Trials& trials, Monitor& monitor);

}  // namespace xsim::studies
