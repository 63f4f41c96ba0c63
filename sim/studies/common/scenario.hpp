#pragma once

#include "sim/frontend/workload_loader.hpp"
#include "sim/studies/common/overrides.hpp"
#include "sim/studies/common/varied_key.hpp"

namespace xsim {

/// A machine and a workload before they are built, so that a study can still change their keys.
struct Scenario {
  /// The machine's path or bundled name; empty for none.
  std::string config{};
  std::vector<Override> machine_changes{};
  /// The workload as written, with the changes to its listed ops.
  Node document{};
  WorkloadChanges changes{};

  /// Applies a change to the machine, workload or op that its key names. Throws InputError for an
  /// unknown op or key.
  void set(const Override& change);
  void apply(const Overrides& overrides);
  [[nodiscard]] Scenario with(const Override& change) const;

  [[nodiscard]] Machine machine() const;
  [[nodiscard]] Workload workload() const;
};

/// The same workload on each of `configs`, which must not be empty.
[[nodiscard]] std::vector<Scenario> read_scenarios(const std::vector<std::string>& configs,
                                                   const std::string& workload,
                                                   const Overrides& overrides);
[[nodiscard]] Scenario read_scenario(const std::string& config, const std::string& workload,
                                     const Overrides& overrides);

/// The default dtype of a SCALE-Sim topology on this machine, if the machine implies one.
[[nodiscard]] std::optional<Precision> topology_precision(const std::string& config);

}  // namespace xsim
