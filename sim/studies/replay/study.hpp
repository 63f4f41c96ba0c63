#pragma once

#include "sim/studies/run/study.hpp"

namespace xsim::studies {

struct ReplayRequest {
  std::string machine{};
  /// A tile trace or an address trace; "-" is standard input.
  std::string trace{};
  /// Machine overrides.
  std::vector<Override> overrides{};
  Fidelity fidelity = Fidelity::exact;
  Count jobs = 0;
  Recording recording{};
};

/// How long does a stored trace take?
[[nodiscard]] RunResponse replay(const ReplayRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
