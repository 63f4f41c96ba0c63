#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/crossover/findings.hpp"

namespace xsim {

/// With `all_points`, the table has every sampled value.
void write_findings(const Findings& found, Format format, bool all_points, std::ostream& out);

}  // namespace xsim
