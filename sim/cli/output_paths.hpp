#pragma once

#include "sim/cli/arguments.hpp"

namespace xsim {

/// The paths that a command has besides those in its Arguments. Empty ones do not count.
struct OwnPaths {
  struct Output {
    std::string flag;
    std::string path;
  };

  std::vector<std::string> inputs{};
  std::vector<Output> outputs{};
};

/// Throws InputError if an output is "-", one of the inputs, or the file of another output. From
/// then on, reading any of the outputs is an error too.
void check_output_paths(const Arguments& arguments, OwnPaths own = {});

}  // namespace xsim
