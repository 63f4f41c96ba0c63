#include "sim/engine/sampling/loop_variation.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// In the first turns of the loops inside.
std::vector<Count> sizes_in(const Trace& trace, std::size_t at, std::vector<Count>& variables) {
  const std::vector<Statement>& statements = trace.main.statements;
  std::vector<Count> sizes;
  for (std::size_t i = at + 1; i < statements[at].partner; ++i) {
    const Statement& statement = statements[i];
    const auto value = [&](std::size_t index) { return statement.values[index].evaluate(variables); };
    if (statement.verb == Verb::let || statement.verb == Verb::loop) variables[statement.subject] = value(0);
    const bool is_skipped = statement.verb == Verb::when ? value(0) == 0
        : statement.verb == Verb::loop && turns_of(value(attribute::from), value(attribute::to), value(attribute::step)) == 0;
    if (is_skipped) i = statement.partner;
    for (std::size_t index = 0; statement.verb == Verb::run && index < statement.values.size(); ++index) {
      if (trace.kernels[statement.subject].parameters[index].is_size) sizes.push_back(value(index));
    }
  }
  return sizes;
}

}  // namespace

Variation variation_in(const Trace& trace, std::size_t at) {
  const std::vector<Statement>& statements = trace.main.statements;
  std::vector<std::size_t> changing{statements[at].subject};
  const auto changes = [&](const Expr& expr) {
    return std::ranges::any_of(changing, [&](std::size_t variable) { return expr.uses(variable); });
  };
  Variation variation = Variation::addresses;
  for (std::size_t i = at + 1; i < statements[at].partner; ++i) {
    const Statement& statement = statements[i];
    for (std::size_t index = 0; index < statement.values.size(); ++index) {
      if (!changes(statement.values[index])) continue;
      if (statement.verb == Verb::let) {
        changing.push_back(statement.subject);
      } else if (statement.verb != Verb::run) {
        return Variation::control;
      } else if (trace.kernels[statement.subject].parameters[index].is_size) {
        variation = Variation::sizes;
      }
    }
  }
  return variation;
}

double spread_of_sizes(const Trace& trace, std::size_t at, std::vector<Count> variables, Count from, Count step, Count turns) {
  // Sizes need not grow evenly, so a few turns between are tried too.
  constexpr Count tries = 7;
  std::vector<Count> at_first;
  double spread = 0;
  for (Count i = 0; i <= tries; ++i) {
    variables[trace.main.statements[at].subject] = from + scaled(turns - 1, i, tries) * step;
    const std::vector<Count> sizes = sizes_in(trace, at, variables);
    if (i == 0) at_first = sizes;
    for (std::size_t j = 0; j < std::min(sizes.size(), at_first.size()); ++j)
      spread = std::max(spread, std::abs(real(sizes[j]) - real(at_first[j])) / std::max(1.0, std::abs(real(at_first[j]))));
  }
  return spread;
}

}  // namespace xsim
