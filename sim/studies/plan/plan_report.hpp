#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/plan/sizing.hpp"

namespace xsim {

enum class PlanOrder { chips, cost };

struct Plans {
  std::string workload;
  Fidelity fidelity = Fidelity::fast;
  serving::Limits limits;
  std::optional<double> quantile;
  PlanOrder order = PlanOrder::chips;
  /// What `size_candidate` gives, with the config and the workload as `arguments`. The best and the
  /// nearest come first.
  std::vector<Json> met;
  std::vector<Json> missed;
  /// Why a layout could not be tried.
  std::string obstacle;
};

/// One of them, on a line.
[[nodiscard]] std::string plan_line(const Json& plan);
/// Why there is no plan.
[[nodiscard]] std::string failure_of(const Plans& plans);

/// Shows each plan as a command line of `xsim serve`. `flags` stand for the request's overrides and
/// fidelity.
void write_plans(Plans plans, const std::vector<std::string>& flags, Format format,
                 std::ostream& out);

}  // namespace xsim
