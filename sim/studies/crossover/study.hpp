#pragma once

#include "sim/studies/crossover/findings_report.hpp"
#include "sim/studies/crossover/search_request.hpp"

namespace xsim::studies {

struct CrossoverRequest : SearchRequest {
  /// A dtype or a pair such as w4a16; empty for fp32.
  std::string baseline{};
  /// Empty for all that each machine has arithmetic or storage for.
  std::vector<std::string> against{};
};

/// Finds where each precision is faster than the baseline.
[[nodiscard]] SearchResponse crossover(const CrossoverRequest& request,
                                       const Observer& observer = {});

}  // namespace xsim::studies
