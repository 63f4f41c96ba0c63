#pragma once

#include "sim/studies/advise/advice.hpp"
#include "sim/studies/common/study.hpp"

namespace xsim::studies {

struct AdviseRequest {
  std::string machine{};
  std::string workload{};
  Overrides overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  /// How many remedies may be simulated.
  Count max_remedies = 7;
};

struct AdviseResponse : Response {
  Advice advice;
};

/// Which change would help most?
[[nodiscard]] AdviseResponse advise(const AdviseRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
