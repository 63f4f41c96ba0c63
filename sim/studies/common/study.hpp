#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "sim/report/report.hpp"
#include "sim/studies/common/overrides.hpp"

// A study is a function `studies::NAME(request, observer)` in NAME/study.hpp. It prints nothing,
// and throws InputError for bad input. In a request, `machine` and `workload` are paths or bundled
// names, and `jobs` is the number of worker processes, or 0 for one on each core.
namespace xsim::studies {

/// What every study returns.
struct Response {
  std::vector<std::string> warnings{};
  /// Which check that the request asked for has failed; empty if none has.
  std::string failure{};
};

/// Callbacks from a study while it runs. Any member may be empty.
struct Observer {
  using Callback = std::function<void(const std::string&)>;

  /// How far the study is. Each status replaces the one before.
  Callback on_status{};
  /// An intermediate result.
  Callback on_step{};
  /// Each of the response's warnings, as it arises.
  Callback on_warning{};
};

}  // namespace xsim::studies
