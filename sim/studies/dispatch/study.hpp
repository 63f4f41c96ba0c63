#pragma once

#include "sim/studies/crossover/findings_report.hpp"
#include "sim/studies/crossover/search_request.hpp"

namespace xsim::studies {

/// The first of the machines is the host, and the others are its accelerators.
struct DispatchRequest : SearchRequest {
  /// A subset of `dispatch_questions`; empty for all that apply.
  std::vector<std::string> questions{};
  /// The thread count to compare with one thread; 0 for all cores.
  Count threads = 0;
  /// From the host to the accelerators, by path or bundled name; empty for pcie4.
  std::string link{};
  /// The weights are not resident on the accelerator.
  bool copies_weights = false;
  /// Each call allocates its buffers.
  bool lacks_pool = false;
  /// The number of calls over which compilation is amortised; 0 if it is already compiled.
  Count calls = 0;
};

/// Which strategy or device wins where?
[[nodiscard]] SearchResponse dispatch(const DispatchRequest& request,
                                      const Observer& observer = {});

}  // namespace xsim::studies
