#pragma once

#include <string>

// The wrapping of a binary trace, so that what lies behind its checksum can be damaged.
namespace xsim::test {

std::string archive_in(const std::string& binary_trace);
/// With a right header and checksum, whatever `archive` holds.
std::string binary_trace_of(const std::string& archive);

}  // namespace xsim::test
