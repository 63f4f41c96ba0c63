#include "sim/report/budget_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

std::string name_of(const BudgetCheck& check) { return name_in(budgeted_names, check.figure); }

std::string format_figure(const BudgetCheck& check, double value) {
  if (check.is_time()) return format_seconds(value);
  if (check.figure == Budgeted::tokens_per_s) return format_plain(value);
  return check.figure == Budgeted::bandwidth ? format_si(value, "B/s") : format_percent(value);
}

std::string format_limit(const BudgetCheck& check) {
  return (check.is_time() ? "at most " : "at least ") + format_figure(check, check.limit);
}

}  // namespace

NamedBudgets budgets_of(const RunResult& result) {
  NamedBudgets budgets;
  for (const OpResult& op : result.ops) budgets.emplace_back(op.name, op.budget);
  budgets.emplace_back("total", result.budget);
  return budgets;
}

void add_budget(const std::vector<BudgetCheck>& checks, Fields& fields) {
  if (checks.empty()) return;
  fields.emplace_back("budget.met", std::ranges::all_of(checks, &BudgetCheck::is_met));
  for (const BudgetCheck& check : checks) {
    const bool is_bandwidth = check.figure == Budgeted::bandwidth;
    const std::string name = name_of(check) + (check.is_time() ? "_s"
                                               : is_bandwidth  ? "_gb_s"
                                                               : "");
    const double unit = is_bandwidth ? 1e9 : 1;
    fields.emplace_back((check.is_time() ? "budget.most_" : "budget.least_") + name,
                        check.limit / unit);
    fields.emplace_back("budget." + name, check.actual / unit);
  }
}

void write_budgets(const NamedBudgets& budgets, std::ostream& out) {
  std::vector<TextRow> rows{{"budget of", "figure", "expected", "actual", ""}};
  for (const auto& [name, checks] : budgets) {
    for (const BudgetCheck& check : checks) {
      rows.push_back({name, name_of(check), format_limit(check), format_figure(check, check.actual),
                      check.is_met() ? "OK" : "MISS"});
    }
  }
  if (rows.size() > 1) write_columns(rows, "lllrl", out << '\n');
}

std::string describe_misses(const NamedBudgets& budgets) {
  std::string first;
  int misses = 0;
  for (const auto& [name, checks] : budgets) {
    for (const BudgetCheck& check : checks) {
      if (check.is_met() || misses++ > 0) continue;
      first = fmt::format("budget missed: {} of {} is {}, and {} was expected", name_of(check),
                          printable(name), format_figure(check, check.actual), format_limit(check));
    }
  }
  return misses > 1 ? fmt::format("{}; {} more missed", first, misses - 1) : first;
}

}  // namespace xsim
