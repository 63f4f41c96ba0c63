#include "sim/sampling/loop_variation.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

using Sizes = std::vector<std::vector<double>>;

/// Adds the sizes of each launch in the loop at `at`, with all inner loops in their first iteration
/// or all in their last.
void add_sizes(const Trace& trace, std::size_t at, bool in_last_iterations,
               std::vector<Count>& variables, Sizes& sizes) {
  const std::vector<Statement>& statements = trace.main.statements;
  for (std::size_t i = at + 1; i < statements[at].partner; ++i) {
    const Statement& statement = statements[i];
    const auto value = [&](std::size_t index) {
      return statement.values[index].evaluate(variables);
    };
    located({trace.source, statement.line}, "", [&] {
      if (statement.verb == Verb::let) {
        variables[statement.subject] = value(0);
      } else if (statement.verb == Verb::when) {
        if (value(0) == 0) i = statement.partner;
      } else if (statement.verb == Verb::loop) {
        const Count from = value(attribute::from);
        const Count step = value(attribute::step);
        const Count iterations = iterations_of(from, value(attribute::to), step);
        if (iterations == 0) i = statement.partner;
        variables[statement.subject] =
            from + (in_last_iterations && iterations > 0 ? (iterations - 1) * step : 0);
      } else if (statement.verb == Verb::run) {
        std::vector<double>& own = sizes.emplace_back();
        for (std::size_t index = 0; index < statement.values.size(); ++index) {
          if (trace.kernels[statement.subject].parameters[index].is_size)
            own.push_back(real(value(index)));
        }
      }
    });
  }
}

/// A kernel's work may be one size, or the difference of two.
double spread_between(const std::vector<double>& before, const std::vector<double>& after) {
  double spread = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    double scale = std::abs(before[i]);
    for (std::size_t other = 0; other < before.size(); ++other)
      scale = other == i ? scale : std::min(scale, std::abs(before[i] - before[other]));
    spread = std::max(spread, std::abs(after[i] - before[i]) / std::max(1.0, scale));
  }
  return spread;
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

double spread_of_sizes(const Trace& trace, std::size_t at, std::vector<Count> variables, Count from,
                       Count step, Count iterations) {
  // Sizes need not grow evenly, so a few iterations between are tried too.
  constexpr Count tries = 7;
  Sizes at_first;
  double spread = 0;
  for (Count i = 0; i <= tries; ++i) {
    variables[trace.main.statements[at].subject] = from + scaled(iterations - 1, i, tries) * step;
    Sizes sizes;
    for (const bool in_last_iterations : {false, true})
      add_sizes(trace, at, in_last_iterations, variables, sizes);
    if (i == 0) at_first = sizes;
    for (std::size_t run = 0; run < std::min(sizes.size(), at_first.size()); ++run) {
      if (sizes[run].size() == at_first[run].size())
        spread = std::max(spread, spread_between(at_first[run], sizes[run]));
    }
  }
  // Then the change lies in iterations that were not tried.
  return spread > 0 ? spread : 1;
}

}  // namespace xsim
