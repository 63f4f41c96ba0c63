#pragma once

#include "sim/base/error.hpp"
#include "sim/native/routines.hpp"

namespace xsim::kernels {

/// For an empty name, the best that this computer has. Throws InputError.
[[nodiscard]] inline const InstructionSet& requested_isa(const std::string& name) {
  if (name.empty()) return instruction_sets().front();
  return *located({"--isa"}, "", [&] { return &instruction_set(name); });
}

}  // namespace xsim::kernels
