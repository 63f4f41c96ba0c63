#pragma once

#include "sim/serving/costs/simulated_steps.hpp"

namespace xsim::serving {

/// Whether `whole_step` can build the model's steps: all its layers must attend to a plain cache.
[[nodiscard]] bool has_whole_steps(const Model& model);

/// One ragged step as one workload, with nothing remembered or interpolated. Attention is one
/// launch for the sequences that decode and one for the prompts, each sequence at its own length.
[[nodiscard]] Workload whole_step(const LlmSource& llm, const StepShape& shape,
                                  const GraphSizes& graphs, const Machine& machine);

}  // namespace xsim::serving
