#pragma once

#include "sim/studies/common/study.hpp"
#include "sim/studies/policy/policy_file.hpp"

namespace xsim::studies {

struct PolicyRequest {
  /// The path of a saved policy.
  std::string policy{};
  /// CSV files to learn from, the oldest first.
  std::vector<std::string> measurements{};
  /// Whose rows to take, if a file holds several devices.
  std::string device{};
};

struct PolicyResponse : Response {
  Policy policy;
};

/// What does a saved policy choose, once it has learnt from these measurements?
[[nodiscard]] PolicyResponse policy(const PolicyRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
