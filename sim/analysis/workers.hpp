#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/core/arithmetic.hpp"

namespace xsim {

/// Runs independent jobs in forked processes, since SystemC allows one simulation in each.
struct Workers {
  /// 0 for one on each core. With 1, the jobs run in this process.
  Count processes = 1;
  std::function<void(std::size_t done, std::size_t jobs)> on_progress{};

  /// What `job` returns for 0 to `jobs` - 1, in that order. A job must not rely on what another
  /// changed. If some throw, the first of them is thrown here: an InputError as such, anything
  /// else as a std::runtime_error.
  [[nodiscard]] std::vector<std::string> run(
      std::size_t jobs, const std::function<std::string(std::size_t)>& job) const;
};

}  // namespace xsim
