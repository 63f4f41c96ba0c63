#pragma once

#include "sim/cli/manual.hpp"

namespace xsim {

/// Writes the module xsim._commands: a typed function for each command, with its flags as keywords.
void write_python_functions(const CLI::App& app, std::ostream& out);

}  // namespace xsim
