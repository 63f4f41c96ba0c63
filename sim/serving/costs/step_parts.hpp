#pragma once

#include "sim/frontend/llm_source.hpp"
#include "sim/machine/machine.hpp"

// A step's kernels fall into parts that each depend on few sizes.
namespace xsim::serving {

struct StepPart {
  enum class Kind {
    /// All that treats each token alike: projections, feed-forward blocks, norms and exchanges.
    tokens,
    /// What attends or scans, for sequences that decode and for a part of one prompt.
    decodes,
    chunk,
    /// The output head.
    head
  };
  static constexpr std::array<std::string_view, 4> names{"tokens", "decodes", "chunk", "head"};

  Kind kind = Kind::tokens;
  /// Of one rank.
  Count sequences = 1;
  /// Of each sequence: the new ones, and those in the cache.
  Count tokens = 1;
  Count cached = 0;
};

/// One pass of all ops at these sizes, by ranks that step together.
[[nodiscard]] Workload whole_pass(const LlmSource& llm, const StepPart& sizes);
/// Only the part's own ops, placed on the machine.
[[nodiscard]] Workload workload_of(const StepPart& part, const LlmSource& llm,
                                   const Machine& machine);
/// Weights that stay in a scratchpad from step to step are taken to be there already.
void place_for_many_steps(const Machine& machine, Workload& workload);

/// The sum of the planner's estimates, in cycles.
[[nodiscard]] double planned_cycles(const Workload& workload, const Machine& machine);

}  // namespace xsim::serving
