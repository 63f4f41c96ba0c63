#include "sim/studies/crossover/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace xsim {
namespace {

/// The half-widths of a normal distribution's central intervals, in standard deviations.
constexpr double four_in_five = 1.2816;
constexpr double nine_in_ten = 1.6449;

double chance_below(double deviations) { return std::erfc(-deviations / std::numbers::sqrt2) / 2; }

struct Side {
  double bound;
  double chance;
};

/// Walks away from a crossing while the verdict lasts, to where the margin first exceeds the error.
template <class Iterator, class Margin>
Side walk(Iterator at, const Iterator& end, Margin margin, double deviation) {
  Side side{real(at->first), 0};
  const double needed = four_in_five * deviation;
  double largest = 0;
  for (Iterator last = at; at != end && margin(at->second) >= 0; last = at++) {
    const double own = margin(at->second);
    if (largest < needed) {
      const double before = margin(last->second);
      const double part = own > needed && at != last ? (needed - before) / (own - before) : 1;
      side.bound = (real(last->first) + 1) *
                       std::pow((real(at->first) + 1) / (real(last->first) + 1), part) -
                   1;
    }
    largest = std::max(largest, own);
  }
  side.chance = deviation > 0 ? chance_below(largest / deviation) : 1;
  return side;
}

}  // namespace

double TrialPair::uncertainty(double tie) const {
  return std::max(tie, share(std::hypot(baseline.margin, variant.margin),
                             std::min(baseline.cost, variant.cost)));
}

Verdict TrialPair::verdict(double tie) const {
  if (!variant.fits()) return baseline.fits() ? Verdict::loses : Verdict::neither;
  if (!baseline.fits() || speedup() > 1 + uncertainty(tie)) return Verdict::wins;
  return speedup() * (1 + uncertainty(tie)) < 1 ? Verdict::loses : Verdict::ties;
}

std::vector<Curve::Range> Curve::ranges(Verdict wanted) const {
  std::vector<Range> found;
  bool is_open = false;
  for (const auto& [at, point] : points) {
    const bool was_open = std::exchange(is_open, verdict(point) == wanted);
    if (is_open && !was_open) found.emplace_back(at, at);
    if (is_open) found.back().second = at;
  }
  return found;
}

CurveVerdict Curve::summary() const {
  if (points.empty()) return CurveVerdict::unsupported;
  const bool loses = !ranges(Verdict::loses).empty();
  const bool ties = !ranges(Verdict::ties).empty();
  if (ranges(Verdict::wins).empty())
    return loses || !ties ? CurveVerdict::never_wins : CurveVerdict::tie;
  return loses || ties || !ranges(Verdict::neither).empty() ? CurveVerdict::sometimes_wins
                                                            : CurveVerdict::always_wins;
}

std::vector<Crossing> Curve::crossings(const std::optional<Calibration>& errors) const {
  std::vector<Crossing> found;
  if (points.empty()) return found;
  for (auto after = std::next(points.begin()); after != points.end(); ++after) {
    const auto before = std::make_reverse_iterator(after);
    const bool starts = verdict(after->second) == Verdict::wins;
    if (starts == (verdict(before->second) == Verdict::wins)) continue;
    Crossing& crossing =
        found.emplace_back(Crossing{starts ? after->first : before->first, starts});
    if (!errors || !after->second.both_fit() || !before->second.both_fit()) continue;
    // The errors of the two times are assumed independent, and so is the sampler's.
    const double deviation = std::hypot(
        std::numbers::sqrt2 *
            std::log((100 + errors->high_error_pct) / std::max(1.0, 100 + errors->low_error_pct)) /
            (2 * four_in_five),
        after->second.uncertainty(0) / nine_in_ten);
    const auto margin = [&](bool wins) {
      return [this, wins](const TrialPair& point) {
        if (!point.both_fit()) return -1.0;
        return (wins ? 1 : -1) * std::log(point.speedup() / (1 + point.uncertainty(tie)));
      };
    };
    const Side below = walk(before, points.rend(), margin(!starts), deviation);
    const Side above = walk(after, points.end(), margin(starts), deviation);
    crossing.low = std::min(below.bound, real(crossing.at));
    crossing.high = std::max(above.bound, real(crossing.at));
    crossing.confidence = below.chance * above.chance;
  }
  return found;
}

Agreement agreement_of(const Curve& predicted, const Curve& measured) {
  Agreement result;
  for (const auto& [at, truth] : measured.points) {
    const auto guess = predicted.points.find(at);
    if (guess == predicted.points.end()) continue;
    const bool is_right = (guess->second.speedup() > 1) == (truth.speedup() > 1);
    const double gap = std::max(truth.speedup(), 1 / truth.speedup()) - 1;
    ++result.points;
    result.mean_regret += is_right ? 0 : gap;
    result.worst_regret = std::max(result.worst_regret, is_right ? 0 : gap);
    result.clear_points += gap > 0.1 ? 1 : 0;
    result.right_choices += gap > 0.1 && is_right ? 1 : 0;
  }
  result.mean_regret = share(result.mean_regret, real(result.points));
  return result;
}

}  // namespace xsim
