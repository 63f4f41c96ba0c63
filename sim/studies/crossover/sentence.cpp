#include "sim/studies/crossover/sentence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

std::string times_text(double factor) {
  return fmt::format("{:.{}f}×", factor, factor < 1.5 ? 2 : factor < 10 ? 1 : 0);
}

/// "a, b and c".
std::string listed(std::vector<std::string> parts, const char* last_joint = " and ") {
  if (parts.size() == 1) return parts.front();
  const std::string last = parts.back();
  parts.pop_back();
  return fmt::format("{}{}{}", fmt::join(parts, ", "), last_joint, last);
}

/// What a variant does against `other`: "is 2.1× faster than bf16".
std::string comparison(Metric metric, double speedup, const std::string& other) {
  const bool wins = speedup > 1;
  if (metric == Metric::throughput)
    return fmt::format("has {} the throughput of {}", times_text(speedup), other);
  if (metric == Metric::energy || metric == Metric::cost) {
    const bool is_energy = metric == Metric::energy;
    return fmt::format("{} {:.0f}% {}{} than {}", is_energy ? "uses" : "costs",
                       100 * std::abs(1 / speedup - 1), wins ? "less" : "more",
                       is_energy ? " energy" : "", other);
  }
  return fmt::format("is {} {} than {}", times_text(wins ? speedup : 1 / speedup),
                     wins ? "faster" : "slower", other);
}

/// ", where bf16 is limited by the memory's bandwidth"; empty if the limit is not known.
std::string where_limited(const std::string& who, const Trial& trial) {
  if (!trial.fits()) return fmt::format(", where {} {}", who, trial.obstacle);
  if (trial.limit.name == late)
    return fmt::format(", where {} misses the latency limits for over 5% of the requests", who);
  return trial.limit.name.empty()
             ? ""
             : fmt::format(", where {} is limited by {}", who, trial.limit.name);
}

/// Describes only the first crossings; later ones come from sawtooth effects of tiling.
std::string course_of(const Finding& finding, const Axis& axis, const std::string& peak,
                      const TrialPair& at_peak) {
  const Curve& curve = finding.predicted;
  const std::string& baseline = finding.contest.baseline.name;
  const std::vector<Crossing> crossings = curve.crossings(std::nullopt);
  std::vector<std::string> parts;
  if (crossings.front().starts_winning)
    parts.push_back("starts paying near " + axis.place(crossings.front().at));
  parts.push_back(peak);
  const auto stop = std::ranges::find(crossings, false, &Crossing::starts_winning);
  if (stop == crossings.end()) return listed(parts) + where_limited(baseline, at_peak.baseline);
  const Trial& after = curve.points.upper_bound(stop->at)->second.variant;
  parts.push_back("stops paying near " + axis.place(stop->at));
  std::string text = listed(parts);
  if (!after.fits()) {
    text += ", beyond which it " + after.obstacle;
  } else if (!after.limit.name.empty()) {
    text += after.limit.name == at_peak.variant.limit.name
                ? ", while it is still limited by " + after.limit.name
                : fmt::format(", where {} {} the limit", after.limit.name,
                              after.limit.is_plural ? "become" : "becomes");
  }
  if (std::next(stop) == crossings.end()) return text;
  const Count again = std::next(stop)->at;
  text += "; it wins again from " + axis.place(again);
  if (const Trial& rival = curve.points.at(again).baseline; !rival.fits())
    text += where_limited(baseline, rival);
  return text;
}

/// "up to m=8", "from m=9 to 64" or "from m=65 on".
std::string range_text(const Axis& axis, Count from, Count to, const char* whole = "throughout") {
  if (from == to) return "at " + axis.place(from);
  if (from == axis.from) return to == axis.to ? whole : "up to " + axis.place(to);
  return fmt::format("from {} {}", axis.place(from), to == axis.to ? "on" : "to " + axis.shown(to));
}

void add_obstacles(const Curve& curve, Trial TrialPair::*side, const std::string& name,
                   const Axis& axis, std::vector<std::string>& sentences) {
  for (auto first = curve.points.begin(); first != curve.points.end();) {
    const std::string& obstacle = (first->second.*side).obstacle;
    const auto end = std::find_if(first, curve.points.end(), [&](const auto& entry) {
      return (entry.second.*side).obstacle != obstacle;
    });
    const Count from = first == curve.points.begin() ? axis.from : first->first;
    const Count to = end == curve.points.end() ? axis.to : std::prev(end)->first;
    if (!obstacle.empty())
      add_once(sentences, fmt::format("{} {} {}.", name, obstacle,
                                      range_text(axis, from, to, "at any value")));
    first = end;
  }
}

}  // namespace

std::string sentence_of(const Finding& finding, const Axis& axis, Metric metric) {
  const Curve& curve = finding.predicted;
  const std::string& name = finding.contest.variant.name;
  const std::string& baseline = finding.contest.baseline.name;
  const CurveVerdict summary = curve.summary();
  if (summary == CurveVerdict::unsupported)
    return fmt::format("{} cannot run: {}", name, curve.reason);
  std::map<Count, TrialPair> fair = curve.points;
  std::erase_if(fair, [](const auto& entry) { return !entry.second.both_fit(); });
  const bool wins_fairly = std::ranges::any_of(
      fair, [&](const auto& entry) { return curve.verdict(entry.second) == Verdict::wins; });
  if (const auto wins = curve.ranges(Verdict::wins); !wins.empty() && !wins_fairly) {
    const auto [from, to] = wins.front();
    return fmt::format("{} wins {}{}{}.", name, from == axis.from && to == axis.to ? "" : "only ",
                       range_text(axis, from, to),
                       where_limited(baseline, curve.points.at(from).baseline));
  }
  if (fair.empty())
    return fmt::format("{} never wins, since it {}.", name,
                       curve.points.begin()->second.variant.obstacle);
  // Where the baseline has passed its limits, any gain over it is huge and says little.
  const auto is_late = [](const auto& entry) { return entry.second.baseline.limit.name == late; };
  if (std::ranges::any_of(fair, [&](const auto& entry) {
        return !is_late(entry) && curve.verdict(entry.second) == Verdict::wins;
      }))
    std::erase_if(fair, is_late);
  const auto [worst, best] =
      std::ranges::minmax_element(fair, {}, [](const auto& each) { return each.second.speedup(); });
  if (!wins_fairly && curve.verdict(worst->second) == Verdict::ties)
    return fmt::format("{} ties with {} {}.", name, baseline,
                       fair.size() == curve.points.size() ? "throughout" : "wherever both can run");
  if (summary == CurveVerdict::never_wins) {
    return fmt::format("{} never wins; it {} at {}{}.", name,
                       comparison(metric, worst->second.speedup(), baseline),
                       axis.place(worst->first), where_limited("it", worst->second.variant));
  }
  const std::string peak = fmt::format(
      "{} at {}", comparison(metric, best->second.speedup(), baseline), axis.place(best->first));
  if (summary == CurveVerdict::always_wins)
    return fmt::format("{} always wins; it {}{}.", name, peak,
                       where_limited(baseline, best->second.baseline));
  return fmt::format("{} {}.", name, course_of(finding, axis, peak, best->second));
}

std::vector<std::string> best_sentences(const Findings& found) {
  const Axis& axis = found.axis;
  std::vector<std::string> choices;
  std::vector<std::string> ties;
  for (std::size_t i = 0; i < found.best.size(); ++i) {
    const auto& [from, to, name, ties_with, border] = found.best[i];
    const std::string range = range_text(axis, from, to);
    choices.push_back(name.empty()
                          ? "no variant works " + range_text(axis, from, to, "anywhere")
                          : fmt::format("{}{} {}", name,
                                        i == 0 || found.best[i - 1].name.empty() ? " is best" : "",
                                        range));
    if (border && border->second - border->first > 1) {
      ties.push_back(fmt::format("{} overtakes {} near {}; between {} and {} they tie.", name,
                                 found.best[i - 1].name, axis.place(from),
                                 axis.shown(border->first), axis.shown(border->second)));
    }
    std::vector<std::string> others = ties_with;
    if (border) std::erase(others, found.best[i - 1].name);
    if (!others.empty())
      ties.push_back(fmt::format("{} ties with {} {}.", name, listed(others), range));
  }
  if (choices.empty()) return {};
  ties.insert(ties.begin(),
              fmt::format("By {}, {}.", found.objective.words(), listed(choices, ", and ")));
  return ties;
}

std::vector<std::string> obstacle_sentences(const Findings& found, bool only_baselines) {
  const bool has_one_machine = std::ranges::all_of(found.contests, [&](const Finding& each) {
    return each.machine == found.contests.front().machine;
  });
  std::vector<std::string> sentences;
  for (const Finding& finding : found.contests) {
    const auto name_of = [&](const Variant& variant) {
      const std::string& op = finding.contest.op;
      return (op.empty() ? "" : op + " with ") + variant.name +
             (has_one_machine ? "" : " on " + finding.machine);
    };
    add_obstacles(finding.predicted, &TrialPair::baseline, name_of(finding.contest.baseline),
                  found.axis, sentences);
    if (!only_baselines)
      add_obstacles(finding.predicted, &TrialPair::variant, name_of(finding.contest.variant),
                    found.axis, sentences);
  }
  return sentences;
}

}  // namespace xsim
