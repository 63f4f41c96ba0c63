#pragma once

#include "sim/studies/sweep/executor.hpp"
#include "sim/studies/sweep/merit.hpp"

namespace xsim {

/// The in-memory summary of a point. Its other figures are in the store.
struct SweepPoint {
  enum class Status { pareto, dominated, infeasible, screened, failed, pending };

  Status status = Status::pending;
  /// The roofline's bound, until the point has run.
  Merit merit;
  std::string key;
  /// Why the point is infeasible, was screened out or has failed.
  std::string reason;

  [[nodiscard]] bool has_run() const { return status <= Status::infeasible; }
  [[nodiscard]] std::string_view status_name() const {
    constexpr std::array<std::string_view, 6> names{"pareto",   "dominated", "infeasible",
                                                    "screened", "failed",    "pending"};
    return names.at(static_cast<std::size_t>(status));
  }
};

struct SweepResult {
  /// In the order of the design space.
  std::vector<SweepPoint> points;
  /// How many designs were handed to the executor, and how many the store had.
  std::size_t simulated = 0;
  std::size_t reused = 0;
};

/// Throws InputError, also if no point is valid, and Interrupted.
SweepResult run_sweep(const SweepContext& context, const Executor& execute);

}  // namespace xsim
