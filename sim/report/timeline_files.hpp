#pragma once

#include <iosfwd>

#include "sim/base/timeline.hpp"

namespace xsim {

/// Chrome's trace event format, which Perfetto opens.
void write_chrome_trace(const Timeline& timeline, std::ostream& out);
/// A value change dump, with GTKWave's string variables for the scopes.
void write_vcd(const Timeline& timeline, std::ostream& out);

}  // namespace xsim
