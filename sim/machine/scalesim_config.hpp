#pragma once

#include <string>

#include "sim/base/node.hpp"

namespace xsim {

bool is_scalesim_config(const std::string& path);

/// The machine that a SCALE-Sim .cfg file describes, as a config. The keys that have no effect
/// are named in its `caveats`.
Node read_scalesim_config(const std::string& path);

}  // namespace xsim
