#pragma once

#include "sim/studies/serve/serving_case.hpp"
#include "sim/studies/sweep/grid_axis.hpp"

namespace xsim {

/// Changes of a scenario's keys.
using Choice = std::vector<Override>;

/// Whether the user has set a key, on the command line or in the workload.
[[nodiscard]] bool is_given(const ServingCase& served, const std::string& key);

/// Every combination of the axes' values.
[[nodiscard]] std::vector<Choice> grid_of(const std::vector<GridAxis>& axes);

// These leave what the user has set as it is.
/// The workload's own dtypes, and fp8 if the machine has it.
[[nodiscard]] std::vector<Choice> precisions_for(const ServingCase& served);
/// Ways to spread a replica over chips, those with the fewest first. Some may not suit the model.
[[nodiscard]] std::vector<Choice> layouts_for(const ServingCase& served, Count chip_limit);
/// The engine's own limits of a step first, and then smaller ones.
[[nodiscard]] std::vector<Choice> step_limits_for(const ServingCase& served);

/// The chips in a node, beyond which `tensor_parallel` is not tried.
[[nodiscard]] Count node_chips(const Machine& machine);

[[nodiscard]] Override planned(const std::string& key, const std::string& value);

}  // namespace xsim
