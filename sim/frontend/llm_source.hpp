#pragma once

#include "sim/frontend/llm/llm_builder.hpp"
#include "sim/frontend/workload_loader.hpp"

namespace xsim {

/// An `llm` workload whose model is loaded, so that it can be built at many sizes.
struct LlmSource {
  std::string name;
  /// The workload's keys, with all changes, and where its `llm` stands.
  Node document;
  Location where;
  Model model;
  LlmRequest request;
  PrecisionChoice precision;

  /// Throws InputError.
  [[nodiscard]] Workload build(const LlmRequest& sizes) const;
};

/// Throws InputError, also for a workload of another kind.
[[nodiscard]] LlmSource load_llm(Node document, const WorkloadChanges& changes);

}  // namespace xsim
