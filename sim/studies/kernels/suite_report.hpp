#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/kernels/suite.hpp"

namespace xsim::kernels {

void write_suite(const SuiteResult& result, Format format, std::ostream& out);
/// The kernels that were timed, as `validate` and `calibrate` read them.
void write_measurements(const SuiteResult& result, std::ostream& out);

}  // namespace xsim::kernels
