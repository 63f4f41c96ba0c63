#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/base/clock.hpp"

namespace xsim {

/// From one cycle up to another.
struct Interval {
  Cycles from = 0;
  Cycles to = never;

  [[nodiscard]] bool overlaps(const Interval& other) const {
    return from < other.to && other.from < to;
  }
  [[nodiscard]] Interval within(const Interval& other) const {
    return {std::max(from, other.from), std::min(to, other.to)};
  }
};

/// A part of the main program as it ran once.
struct Scope {
  enum class Kind { phase, loop, iteration, op, launch, host };

  Kind kind = Kind::phase;
  /// For a loop and its iterations: the variable's name.
  std::string name;
  /// Totals for one run of the scope, including its children.
  Cycles cycles = 0;
  double memory_bytes = 0;
  std::vector<Scope> children{};

  /// For an iteration: its number, the middle one of those that it stands for.
  Count iteration = 0;
  Count stands_for = 1;

  /// For a launch: its op, and its statement in the main program.
  std::size_t op = 0;
  std::size_t site = 0;
  std::vector<Count> arguments{};
  bool is_reused = false;
  bool is_extrapolated = false;

  /// For an op: the name of its phase, if it is in one.
  std::string phase{};
};

/// Builds the tree of scopes while the program runs.
class ScopeTree {
 public:
  void open(Scope scope) { open_.push_back(std::move(scope)); }
  /// Closes the innermost scope of this kind, and those inside it. There may be none.
  void close(Scope::Kind kind);
  [[nodiscard]] bool is_in_op() const;
  void add(Scope leaf);
  /// The whole run. Neighbouring ops of one phase get a scope around them.
  Scope finish();

 private:
  std::vector<Scope> open_{1};
};

/// A scope at its place in time, or iterations of a loop that are not drawn one by one.
struct Span {
  const Scope* scope = nullptr;
  Interval time;
  bool is_fast_forwarded = false;
  /// For iterations: the first, and how many.
  Count iteration = 0;
  Count iterations = 1;
  double memory_bytes = 0;
  /// Whether the scope's children lie in it.
  bool is_open = true;
};

/// The spans directly in `parent` that touch `window`, in order. With `unfolds`, fast-forwarded
/// iterations are copies of the one that stood for them, up to a limit.
std::vector<Span> spans_in(const Span& parent, const Interval& window, bool unfolds);

/// Visits spans depth first, in the order of time, until `visit` returns false.
bool visit_spans(const Span& parent, const Interval& window, bool unfolds,
                 const std::function<bool(const Span&)>& visit);

}  // namespace xsim
