#pragma once

#include <functional>

#include "sim/api/protocol.hpp"

namespace xsim {

/// Runs the words after `xsim`, and gives the exit code and any error.
using CommandRunner = std::function<protocol::Reply(std::vector<std::string>)>;

/// Answers the requests of sim/api/program_call.cpp until the caller hangs up, which also stops a
/// running command. Each runs in a fork of this process, so none sees what another left. Returns
/// the exit code: 128 plus the signal if a command died of one.
int answer_calls(const CommandRunner& run);

}  // namespace xsim
