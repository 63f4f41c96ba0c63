#pragma once

#include <algorithm>
#include <stdexcept>

#include "tests/support/process.hpp"

namespace xsim::test {

/// The run of median CPU time among three.
inline Process measure_xsim(const std::vector<std::string>& arguments) {
  std::vector<Process> runs{run_xsim(arguments), run_xsim(arguments), run_xsim(arguments)};
  if (runs[0].exit_code != 0) throw std::runtime_error("xsim failed: " + runs[0].err);
  std::ranges::sort(runs, {}, &Process::cpu_s);
  return runs[1];
}

inline const char* verdict(bool met) { return met ? "met" : "MISSED"; }

}  // namespace xsim::test
