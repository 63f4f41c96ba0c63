#pragma once

#include "sim/cli/flags.hpp"
#include "sim/native/routines.hpp"

namespace xsim {

/// The --isa of `kernels` and `probe`.
struct IsaFlag {
  std::string name;

  Flags& declare(Flags& flags) {
    return flags.text("--isa", name, "avx512, avx2 or portable; default: the best here", "NAME");
  }

  [[nodiscard]] const kernels::InstructionSet& chosen() const {
    if (name.empty()) return kernels::instruction_sets().front();
    return *located({"--isa"}, "", [&] { return &kernels::instruction_set(name); });
  }
};

}  // namespace xsim
