#pragma once

#include "sim/native/probe/probe.hpp"
#include "sim/report/report.hpp"

namespace xsim::probe {

void write_findings(const Findings& findings, Format format, std::ostream& out);

}  // namespace xsim::probe
