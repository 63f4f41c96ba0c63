#pragma once

#include <functional>
#include <optional>
#include <ostream>

#include "sim/report/report.hpp"
#include "sim/runtime/simulator.hpp"

namespace xsim {

struct LatencyLimits {
  std::optional<double> tpot_s;
  std::optional<double> ttft_s;
};

struct Capacity {
  /// The largest batch that fits and keeps the limits, where the next one does not; 0 if none does.
  Count batch = 0;
  Count largest_that_fits = 0;
  /// "memory", "tpot" or "ttft": what the next batch breaks.
  std::string limited_by;
  /// By batch.
  std::map<Count, RunResult> tried;
};

/// `workload_at` gives an LLM workload of that batch. Assumes that the times grow with the batch.
Capacity find_capacity(const Machine& machine, const std::function<Workload(Count)>& workload_at,
                       const LatencyLimits& limits, const RunOptions& options);

void write_capacity(const Capacity& capacity, Format format, std::ostream& out);

}  // namespace xsim
