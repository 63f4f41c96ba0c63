#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/crossover/study.hpp"

namespace xsim {

/// With `all_points`, the table has every sampled value.
void write_study(const Study& study, Format format, bool all_points, std::ostream& out);

}  // namespace xsim
