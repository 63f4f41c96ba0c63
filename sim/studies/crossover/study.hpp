#pragma once

#include "sim/jobs/disk_cache.hpp"
#include "sim/studies/crossover/findings_report.hpp"
#include "sim/studies/crossover/search_request.hpp"

namespace xsim::studies {

struct CrossoverRequest : SearchRequest {
  /// A dtype, or parts such as `w4a16+kv:fp8+tp:2`. Empty for fp32 if all variants are bare dtypes
  /// and nothing is served, and otherwise for the workload as it is.
  std::string baseline{};
  /// Empty for all dtypes that each machine has arithmetic or storage for.
  std::vector<std::string> against{};
  Metric metric = Metric::time;
  /// With a second axis, the result is a map.
  std::optional<Axis> vary_rows{};
  /// For a model that is served.
  CacheOptions cache{};
};

/// Finds where each variant beats the baseline, and which is best.
[[nodiscard]] SearchResponse crossover(const CrossoverRequest& request,
                                       const Observer& observer = {});

}  // namespace xsim::studies
