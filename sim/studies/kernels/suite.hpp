#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/native/problem.hpp"
#include "sim/native/timing.hpp"
#include "sim/report/budget_report.hpp"

namespace xsim::kernels {

struct SuiteOptions {
  const InstructionSet* isa = &instruction_sets().front();
  /// The threads for ops that set none; 0 chooses by the op's size.
  Count threads = 0;
  /// How long each op is timed.
  double seconds = 0.2;
  /// How often all ops are timed. Each keeps its fastest pass, since other programs only slow it.
  Count passes = 1;
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  std::function<void(std::size_t done, std::size_t all, const Op& next)> on_progress{};
};

struct KernelResult {
  const Op* op = nullptr;
  Description description;
  Work work;
  /// How many times the op runs in the whole workload.
  Count count = 1;
  Count threads = 1;
  Agreement agreement{};
  /// A kernel that is wrong is not timed.
  std::optional<Timing> timing{};
  std::vector<BudgetCheck> budget{};
};

/// Points into the workload, which must outlive it.
struct SuiteResult {
  std::string device;
  std::string_view isa;
  std::vector<KernelResult> kernels{};
  /// Ops without a native kernel: their names, and why.
  std::vector<std::pair<std::string, std::string>> skipped{};
  std::vector<BudgetCheck> budget{};

  [[nodiscard]] NamedBudgets budgets() const;
  [[nodiscard]] Count noisy() const;
  /// The wrong results and the missed budgets; empty if there are none.
  [[nodiscard]] std::string failure() const;
};

/// Checks and times each op. Throws InputError if none has a kernel, or if a budget covers one
/// that has none.
SuiteResult run_suite(const Workload& workload, const SuiteOptions& options);

}  // namespace xsim::kernels
