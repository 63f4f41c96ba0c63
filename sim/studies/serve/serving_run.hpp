#pragma once

#include "sim/serving/engine/summary.hpp"
#include "sim/studies/serve/cost_library.hpp"
#include "sim/studies/serve/serving_case.hpp"

namespace xsim {

/// A sampled step: what the run took it to cost, and what it costs when it is simulated whole.
struct CheckedStep {
  serving::StepShape shape;
  double used_s = 0;
  double whole_s = 0;
};

/// A case that has been served. It can be moved, but a copy's log would refer to the original.
struct ServingRun {
  std::string machine;
  std::string workload;
  std::string engine;
  Fidelity fidelity = Fidelity::fast;
  std::unique_ptr<const serving::Traffic> traffic;
  serving::RunLog log;
  serving::Summary summary;
  serving::Limits limits;
  Count chips = 1;
  Count workers = 1;
  Count prefill_workers = 0;
  /// The KV cache of a rank of the main workers, and that of all ranks together.
  Count kv_tokens = 0;
  Count all_blocks = 0;
  double energy_j = 0;
  double area_mm2 = 0;
  std::optional<double> chip_hour_price;
  std::vector<CheckedStep> checked_steps;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// The case's requests. Throws InputError.
[[nodiscard]] serving::Traffic traffic_of(const ServingCase& served);

/// Each of `recording`'s samples is checked. Throws InputError.
[[nodiscard]] ServingRun run_serving(const ServingCase& served, serving::Traffic traffic,
                                     CostLibrary& library,
                                     const serving::Recording& recording = {});

}  // namespace xsim
