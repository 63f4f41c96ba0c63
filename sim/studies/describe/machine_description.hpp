#pragma once

#include "sim/machine/machine.hpp"
#include "sim/report/report.hpp"

namespace xsim {

/// Writes the machine's peaks, and the settings that each component ended up with.
void write_machine(const Machine& machine, Format format, std::ostream& out);

}  // namespace xsim
