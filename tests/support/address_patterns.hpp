#pragma once

#include <array>
#include <string>

#include "sim/base/arithmetic.hpp"

namespace xsim::test {

constexpr std::array<std::string_view, 12> address_patterns{
    "stream_read", "stream_write", "copy",      "random_read", "random_mixed", "bank_stride",
    "tiles",       "pages",        "backwards", "triad",       "transpose",    "hot_spot"};

/// A DRAMsim3 trace of `requests` bursts of `bytes` each, all due at once.
std::string address_pattern(std::string_view name, Count requests, Count bytes);

}  // namespace xsim::test
