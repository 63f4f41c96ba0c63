#pragma once

#include <iosfwd>

#include "sim/studies/crossover/findings.hpp"

namespace xsim {

/// Of findings along one axis. Without `all_points`, only round values are listed.
void write_findings_table(const Findings& found, bool all_points, std::ostream& out);

}  // namespace xsim
