#include "sim/studies/crossover/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace xsim {
namespace {

/// Refinement stops when the values on both sides of a crossing are within this ratio.
constexpr double resolution = 1.06;
constexpr double max_samples = 24;
constexpr int max_rounds = 12;

/// The ends, and powers of two between them; more in a narrow range.
std::vector<Count> first_values(const Axis& axis, Count grain) {
  const Count from = round_up(axis.from, grain);
  const Count to = axis.to / grain * grain;
  if (from > to) return {axis.from};
  std::set<Count> values{from, to};
  const double octaves = std::log2(real(to + 1) / real(from + 1));
  const double step = octaves < 3 ? std::max(octaves, 0.01) / 6 : std::ceil(octaves / max_samples);
  for (auto index = static_cast<Count>(std::log2(real(std::max<Count>(1, from))) / step);
       std::exp2(real(index) * step) < real(to); ++index) {
    values.insert(std::clamp<Count>(
        std::llround(std::exp2(real(index) * step) / real(grain)) * grain, from, to));
  }
  return {values.begin(), values.end()};
}

std::vector<Count> values_between_verdicts(const Curve& curve, Count grain) {
  std::vector<Count> values;
  if (curve.points.empty()) return values;
  for (auto low = curve.points.begin(), high = std::next(low); high != curve.points.end();
       low = high++) {
    if ((curve.verdict(low->second) == Verdict::wins) ==
        (curve.verdict(high->second) == Verdict::wins))
      continue;
    if (high->first - low->first < 2 * grain || real(high->first) <= resolution * real(low->first))
      continue;
    const Count middle =
        std::llround(std::sqrt(real(low->first) * real(high->first)) / real(grain)) * grain;
    values.push_back(std::clamp(middle, low->first + grain, high->first - grain));
  }
  return values;
}

}  // namespace

void Search::sample(const std::vector<std::vector<Count>>& values) {
  const auto key = [](const Contest& contest, const Variant& variant, Count value) {
    return Key{contest.op, variant.config + (variant.offload ? "+" : ""), variant.name, value};
  };
  std::vector<TrialRequest> requests;
  std::vector<Trial*> places;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Contest& contest = (*contests_)[i];
    for (const Count value : values[i]) {
      for (const Variant* variant : {&contest.baseline, &contest.variant}) {
        const auto [entry, is_new] = trials_.try_emplace(key(contest, *variant, value));
        if (!is_new) continue;
        requests.push_back({variant, value});
        places.push_back(&entry->second);
      }
    }
  }
  const std::vector<Trial> timed = requests.empty() ? std::vector<Trial>{} : timer_(requests);
  for (std::size_t i = 0; i < timed.size(); ++i) *places[i] = timed[i];
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Contest& contest = (*contests_)[i];
    for (const Count value : values[i]) {
      const TrialPair point{trials_.at(key(contest, contest.baseline, value)),
                            trials_.at(key(contest, contest.variant, value))};
      const std::string& reason =
          point.baseline.reason.empty() ? point.variant.reason : point.baseline.reason;
      if (reason.empty()) curves_[i].points.emplace(value, point);
      if (curves_[i].reason.empty()) curves_[i].reason = reason;
    }
  }
}

void Search::run(const std::vector<double>& ties) {
  std::vector<Count> grains;
  std::vector<std::vector<Count>> values;
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    const Contest& contest = (*contests_)[i];
    curves_[i].tie = ties[i];
    grains.push_back(
        std::max({Count{1}, contest.baseline.grain(axis_), contest.variant.grain(axis_)}));
    values.push_back(first_values(axis_, grains.back()));
  }
  for (int round = 0; round < max_rounds; ++round) {
    sample(values);
    for (std::size_t i = 0; i < curves_.size(); ++i)
      values[i] = values_between_verdicts(curves_[i], grains[i]);
  }
  if (std::ranges::all_of(curves_, [](const Curve& curve) { return curve.points.empty(); }))
    throw InputError({}, curves_.front().reason);
}

}  // namespace xsim
