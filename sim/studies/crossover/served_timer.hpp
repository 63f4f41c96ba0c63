#pragma once

#include "sim/studies/crossover/metric.hpp"
#include "sim/studies/crossover/trials.hpp"
#include "sim/studies/serve/cost_library.hpp"

namespace xsim {

/// Serves each variant's load. For a metric with limits, a variant without a load gets the number
/// of clients that is best for it. `library` must outlive the timer.
Timer served_timer(const Axis& axis, Metric metric, CostLibrary& library);

[[nodiscard]] bool finds_its_load(const Scenario& scenario, Metric metric);

/// The warnings about a variant's settings. Throws InputError if it cannot be served.
std::vector<std::string> check_served(const Variant& variant, Metric metric);

}  // namespace xsim
