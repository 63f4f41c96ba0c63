#pragma once

#include "sim/native/probe/host_config.hpp"
#include "sim/studies/common/study.hpp"
#include "sim/studies/probe/probe_report.hpp"

namespace xsim::studies {

struct ProbeRequest {
  /// avx512, avx2 or portable; empty for the best that this computer has.
  std::string isa{};
};

struct ProbeResponse : Response {
  /// `host_config` turns them into a machine's YAML.
  xsim::probe::Findings findings;
};

/// What kind of machine is this computer? Takes about ten seconds.
[[nodiscard]] ProbeResponse probe(const ProbeRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
