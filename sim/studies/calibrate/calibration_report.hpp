#pragma once

#include <iosfwd>

#include "sim/report/report.hpp"
#include "sim/studies/calibrate/calibrate.hpp"

namespace xsim {

void write_calibration(const std::string& machine, const CalibrationResult& result, Format format,
                       std::ostream& out);

}  // namespace xsim
