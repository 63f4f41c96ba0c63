#pragma once

#include "sim/studies/crossover/findings_report.hpp"
#include "sim/studies/crossover/search_request.hpp"

namespace xsim::studies {

/// The first of the machines is the host, and the others are its accelerators.
struct DispatchRequest : SearchRequest {
  /// Of `dispatch_questions`; empty for all that apply.
  std::vector<std::string> questions{};
  /// What one thread is held against; 0 for all the cores.
  Count threads = 0;
  /// From the host to the accelerators, by path or bundled name; empty for pcie4.
  std::string link{};
  /// The weights are not resident on the accelerator.
  bool copies_weights = false;
  /// Each call allocates its buffers.
  bool lacks_pool = false;
  /// The calls that share the first one's compilation; 0 if that is done already.
  Count calls = 0;
};

/// Which strategy or device wins where?
[[nodiscard]] SearchResponse dispatch(const DispatchRequest& request,
                                      const Observer& observer = {});

}  // namespace xsim::studies
