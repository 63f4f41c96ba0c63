#pragma once

#include "sim/ir/tile/trace_io.hpp"
#include "sim/studies/common/study.hpp"

namespace xsim::studies {

struct TraceRequest {
  std::string machine{};
  std::string workload{};
  Overrides overrides{};
  Count jobs = 0;
  /// A file that `tune` saved; empty for none.
  std::string tilings{};
};

struct TraceResponse : Response {
  /// `write_text_trace` and `write_binary_trace` store it.
  Trace trace;
};

/// Which tile trace does a run simulate?
[[nodiscard]] TraceResponse trace(const TraceRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
