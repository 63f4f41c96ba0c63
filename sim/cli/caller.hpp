#pragma once

#include <optional>

#include "sim/api/protocol.hpp"

namespace xsim {

/// The C++ or Python program for which this process runs a command.
struct Caller {
  /// The words after `xsim`.
  std::vector<std::string> arguments;
  protocol::Reply reply{};
};

/// Empty for a command from a shell. A process runs one command, so there is one of these.
inline std::optional<Caller>& caller() {
  static std::optional<Caller> present;
  return present;
}

}  // namespace xsim
