#pragma once

#include <string>
#include <vector>

#include "sim/machine/component/component_type.hpp"

namespace xsim {

// Keys for energy and area that several types share. docs/energy.md gives the defaults' sources.

Pricing array_pricing();
Pricing lanes_pricing();
/// `counters` name the bytes that pass through its cells.
Pricing sram_pricing(std::vector<std::string> counters);
/// For components that only move data. `usual` is the default energy per byte.
Pricing wire_pricing(std::vector<std::string> counters, const std::string& usual);

}  // namespace xsim
