#pragma once

#include "sim/report/report.hpp"

namespace xsim {

void write_comparison(const std::vector<RunResult>& results, Format format, bool all_ops,
                      std::ostream& out);

}  // namespace xsim
