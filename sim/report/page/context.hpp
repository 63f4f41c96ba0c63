#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/machine/machine.hpp"

namespace xsim {

/// The context of `write_page`: each machine's components and peaks, of one chip at its highest
/// clock, and the flags that set this result apart from its files' own.
std::string page_context(std::span<const Machine> machines, const std::vector<std::string>& flags);

}  // namespace xsim
