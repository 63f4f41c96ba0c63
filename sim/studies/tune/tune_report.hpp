#pragma once

#include "sim/report/report.hpp"

namespace xsim {

void write_tuning(const TuneResult& result, Format format, bool shows_all, std::ostream& out);

}  // namespace xsim
