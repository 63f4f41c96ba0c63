#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/policy/rule.hpp"

namespace xsim {

/// As JSON, this is the stored form.
void write_policy(const Policy& policy, Format format, std::ostream& out);
/// A C++ header that includes nothing.
void write_policy_header(const Policy& policy, std::ostream& out);
Policy read_policy(const std::string& path);

}  // namespace xsim
