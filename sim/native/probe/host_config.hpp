#pragma once

#include "sim/native/probe/probe.hpp"

namespace xsim::probe {

/// The YAML of a machine, with a comment on where each value comes from.
std::string host_config(const Findings& findings);

}  // namespace xsim::probe
