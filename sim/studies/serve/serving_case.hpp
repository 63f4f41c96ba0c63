#pragma once

#include "sim/frontend/llm_source.hpp"
#include "sim/serving/settings.hpp"
#include "sim/studies/common/scenario.hpp"

namespace xsim {

/// A machine with its engine, a model, and how it is served.
struct ServingCase {
  Machine machine;
  LlmSource llm;
  serving::Settings settings;
  /// The model that drafts, if there is one.
  std::optional<LlmSource> drafter;
  /// The trace's path, or empty.
  std::string trace;
  std::vector<std::string> warnings;
};

/// Whether the workload has a `serving` map, or a change gives it one.
[[nodiscard]] bool has_serving(const Scenario& scenario);

/// The scenario's machine as it was written, so that many cases read it once.
[[nodiscard]] Node read_machine_of(const Scenario& scenario);
/// Throws InputError.
[[nodiscard]] ServingCase read_serving_case(const Scenario& scenario, const Node& machine);

}  // namespace xsim
