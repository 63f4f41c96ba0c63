#pragma once

#include "sim/crossover/study.hpp"
#include "sim/report/report.hpp"

namespace xsim {

/// With `all_points`, the table has every sampled value.
void write_study(const Study& study, Format format, bool all_points, std::ostream& out);

}  // namespace xsim
