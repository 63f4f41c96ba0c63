#include "sim/studies/crossover/sentence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/units.hpp"

namespace xsim {
namespace {

std::string times_text(double factor) {
  return fmt::format("{:.{}f}×", factor, factor < 1.5 ? 2 : factor < 10 ? 1 : 0);
}

std::string is_limit(const TimeLimiter& limit, const char* verb, const char* plural_verb) {
  return fmt::format("{} {} the limit", limit.name, limit.is_plural ? plural_verb : verb);
}

/// Describes only the first and last crossing; those between come from sawtooth effects of tiling.
std::string course_of(const Curve& curve, const Axis& axis, const std::string& baseline,
                      const std::string& peak, const TrialPair& at_peak) {
  const std::vector<Crossing> crossings = curve.crossings(std::nullopt);
  std::vector<std::string> parts;
  if (crossings.front().starts_winning) {
    const Count at = crossings.front().at;
    const auto before = std::prev(curve.points.find(at));
    parts.push_back(fmt::format("starts paying near {} (below that, {})", place_text(axis, at),
                                is_limit(before->second.variant.limit, "is", "are")));
  }
  parts.push_back(fmt::format("is {}", peak));
  const auto stop = std::ranges::find(crossings, false, &Crossing::starts_winning);
  if (stop == crossings.end())
    return fmt::format("{}, where for {} {}", fmt::join(parts, " and "), baseline,
                       is_limit(at_peak.baseline.limit, "is", "are"));
  const Trial& after = curve.points.upper_bound(stop->at)->second.variant;
  const auto more = crossings.end() - stop - 1;
  return fmt::format(
      "{} and stops paying near {}, where {}{}", fmt::join(parts, ", "), place_text(axis, stop->at),
      is_limit(after.limit, "becomes", "become"),
      more > 0 ? fmt::format("; it wins again from {}", place_text(axis, std::next(stop)->at))
               : "");
}

}  // namespace

std::string place_text(const Axis& axis, Count value) {
  return axis.name + '=' + (axis.unit == "B" ? format_bytes(value) : axis.text(value));
}

std::string sentence_of(const Finding& finding, const Axis& axis) {
  const Curve& curve = finding.predicted;
  const std::string& name = finding.contest.variant.name;
  const std::string& baseline = finding.contest.baseline.name;
  const CurveVerdict summary = curve.summary();
  if (summary == CurveVerdict::unsupported)
    return fmt::format("{} cannot run: {}", name, curve.reason);
  const auto [worst, best] = std::ranges::minmax_element(
      curve.points, {}, [](const auto& entry) { return entry.second.speedup(); });
  if (summary == CurveVerdict::tie)
    return fmt::format("{} ties with {} throughout: {}.", name, baseline,
                       is_limit(best->second.variant.limit, "is", "are"));
  if (summary == CurveVerdict::never_wins) {
    return fmt::format("{} never beats {}; it is {} slower at {}, where {}.", name, baseline,
                       times_text(1 / worst->second.speedup()), place_text(axis, worst->first),
                       is_limit(worst->second.variant.limit, "is", "are"));
  }
  const std::string peak =
      fmt::format("{} faster than {} at {}", times_text(best->second.speedup()), baseline,
                  place_text(axis, best->first));
  if (summary == CurveVerdict::always_wins)
    return fmt::format("{} always wins; it is {}, where for {} {}.", name, peak, baseline,
                       is_limit(best->second.baseline.limit, "is", "are"));
  return fmt::format("{} {}.", name, course_of(curve, axis, baseline, peak, best->second));
}

}  // namespace xsim
