#pragma once

#include <iosfwd>

#include "sim/cli/flags.hpp"

// Documents generated from the parser's declarations, so that they stay up to date.
namespace xsim {

void write_man_page(const CLI::App& app, std::ostream& out);
void write_bash_completion(const CLI::App& app, std::ostream& out);

}  // namespace xsim
