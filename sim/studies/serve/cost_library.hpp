#pragma once

#include "sim/serving/costs/model_costs.hpp"
#include "sim/studies/common/monitor.hpp"

namespace xsim {

/// The step costs that a study has needed so far, in memory and on disk. Cases that differ only in
/// their load, their scheduling or their host share them.
class CostLibrary {
 public:
  /// `monitor` must outlive it.
  CostLibrary(Fidelity fidelity, Count jobs, const CacheOptions& cache, Monitor& monitor);

  /// For the layout in `llm.request`.
  serving::ModelCosts& costs_of(Machine machine, const LlmSource& llm);

  [[nodiscard]] const RunOptions& run_options() const { return options_.run; }
  [[nodiscard]] Monitor& monitor() const { return *monitor_; }

 private:
  Monitor* monitor_;
  DiskCache cache_;
  serving::CostOptions options_;
  std::string program_;
  std::map<std::string, serving::ModelCosts> costs_;
};

}  // namespace xsim
