#include "sim/runtime/timeline/scope_tree.hpp"

#include <algorithm>
#include <utility>

namespace xsim {
namespace {

constexpr Count max_unfolded_iterations = 256;

void adopt(Scope& parent, Scope child) {
  if (child.cycles == 0) return;
  parent.cycles = checked_add(parent.cycles, product(child.cycles, child.stands_for));
  parent.memory_bytes += child.memory_bytes * real(child.stands_for);
  parent.children.push_back(std::move(child));
}

std::string phase_of(const Scope& scope) {
  if (scope.kind == Scope::Kind::op) return scope.phase;
  return scope.children.empty() ? "" : phase_of(scope.children.front());
}

void add_iterations(const Span& loop, Cycles start, const Interval& window, bool unfolds,
                    std::vector<Span>& spans) {
  Count copies_left = unfolds ? max_unfolded_iterations : 0;
  for (const Scope& sample : loop.scope->children) {
    const Count first = sample.iteration - sample.stands_for / 2;
    const Interval all{start, start + sample.cycles * sample.stands_for};
    start = all.to;
    if (!all.overlaps(window)) continue;
    const auto add = [&](Count from, Count to, bool is_open) {
      if (from >= to) return;
      const Span span{
          &sample,
          {all.from + (from - first) * sample.cycles, all.from + (to - first) * sample.cycles},
          loop.is_fast_forwarded || from != sample.iteration,
          from,
          to - from,
          sample.memory_bytes * real(to - from),
          is_open};
      if (is_open || spans.empty() || spans.back().is_open ||
          spans.back().iteration + spans.back().iterations != from)
        return spans.push_back(span);
      spans.back().time.to = span.time.to;
      spans.back().iterations += span.iterations;
      spans.back().memory_bytes += span.memory_bytes;
    };
    const Interval seen = all.within(window);
    Count next = first + (seen.from - all.from) / sample.cycles;
    const Count last = first + ceil_div(seen.to - all.from, sample.cycles);
    for (; copies_left > 0 && next < last; --copies_left, ++next) add(next, next + 1, true);
    add(next, std::min(last, sample.iteration), false);
    add(std::max(next, sample.iteration), std::min(last, sample.iteration + 1), true);
    add(std::max(next, sample.iteration + 1), last, false);
  }
}

}  // namespace

void ScopeTree::close(Scope::Kind kind) {
  if (std::ranges::find(open_, kind, &Scope::kind) == open_.end()) return;
  for (bool is_done = false; !is_done;) {
    Scope scope = std::move(open_.back());
    open_.pop_back();
    is_done = scope.kind == kind;
    // `fast` runs a loop's samples out of order.
    if (scope.kind == Scope::Kind::loop) std::ranges::sort(scope.children, {}, &Scope::iteration);
    add(std::move(scope));
  }
}

bool ScopeTree::is_in_op() const {
  return std::ranges::find(open_, Scope::Kind::op, &Scope::kind) != open_.end();
}

void ScopeTree::add(Scope leaf) { adopt(open_.back(), std::move(leaf)); }

Scope ScopeTree::finish() {
  close(Scope::Kind::op);
  Scope whole;
  Scope phase;
  for (Scope& scope : open_.front().children) {
    const std::string name = phase_of(scope);
    if (name != phase.name) adopt(whole, std::exchange(phase, {Scope::Kind::phase, name}));
    adopt(name.empty() ? whole : phase, std::move(scope));
  }
  adopt(whole, std::move(phase));
  return whole;
}

std::vector<Span> spans_in(const Span& parent, const Interval& window, bool unfolds) {
  std::vector<Span> spans;
  if (!parent.is_open) return spans;
  Cycles start = parent.time.from;
  for (const Scope& child : parent.scope->children) {
    const Span span{
        &child, {start, start + child.cycles}, parent.is_fast_forwarded, 0, 1, child.memory_bytes};
    if (child.kind == Scope::Kind::loop) {
      add_iterations(span, start, window, unfolds, spans);
    } else if (span.time.overlaps(window)) {
      spans.push_back(span);
    }
    start = span.time.to;
  }
  return spans;
}

bool visit_spans(const Span& parent, const Interval& window, bool unfolds,
                 const std::function<bool(const Span&)>& visit) {
  return std::ranges::all_of(spans_in(parent, window, unfolds), [&](const Span& span) {
    return visit(span) && visit_spans(span, window, unfolds, visit);
  });
}

}  // namespace xsim
