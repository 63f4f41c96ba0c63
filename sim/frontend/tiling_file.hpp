#pragma once

#include <ostream>

#include "sim/base/result.hpp"
#include "sim/compile/tiling.hpp"

namespace xsim {

/// Writes each task's best tiling.
void write_tilings(const TuneResult& result, std::ostream& out);
/// Throws InputError.
SavedTilings read_tilings(const std::string& path);

}  // namespace xsim
