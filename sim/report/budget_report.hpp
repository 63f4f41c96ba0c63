#pragma once

#include <iosfwd>

#include "sim/report/fields.hpp"

// Shows budgets, of simulated and of native runs.
namespace xsim {

/// Each op's name, or "total", and its checks.
using NamedBudgets = std::vector<std::pair<std::string, std::vector<BudgetCheck>>>;

NamedBudgets budgets_of(const RunResult& result);
/// Adds `budget.met`, and the limit and the value of each figure. Adds nothing without checks.
void add_budget(const std::vector<BudgetCheck>& checks, Fields& fields);
/// After a blank line. Writes nothing without checks.
void write_budgets(const NamedBudgets& budgets, std::ostream& out);
/// The failure message; empty if every budget is met.
std::string describe_misses(const NamedBudgets& budgets);

}  // namespace xsim
