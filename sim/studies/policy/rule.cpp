#include "sim/studies/policy/rule.hpp"

#include <algorithm>
#include <cmath>

#include "sim/studies/crossover/timers.hpp"

namespace xsim {
namespace {

/// Weights relative to a new measurement: of the previous one, of a neighbouring size, and of the
/// simulation. The simulation outweighs one measurement but not two.
constexpr double ageing = 0.8;
constexpr double neighbour_weight = 0.6;
constexpr double simulation_weight = 1.1;
constexpr std::ptrdiff_t max_kept = 32;

double octave(Count size) { return std::log2(real(size) + 1); }

/// Linear between its knots, and constant beyond them.
double value_at(const std::map<Count, double>& knots, Count size) {
  if (knots.empty()) return 0;
  const auto high = knots.lower_bound(size);
  if (high == knots.begin()) return high->second;
  const auto low = std::prev(high);
  if (high == knots.end()) return low->second;
  return std::lerp(
      low->second, high->second,
      (octave(size) - octave(low->first)) / (octave(high->first) - octave(low->first)));
}

using Votes = std::vector<std::pair<double, double>>;

double weighted_median(Votes votes) {
  std::ranges::sort(votes);
  double half = 0;
  for (const auto& vote : votes) half += vote.second / 2;
  for (const auto& [value, weight] : votes) {
    half -= weight;
    if (half <= 0) return value;
  }
  return votes.back().first;
}

/// The estimated error of the simulated margin at each measured size.
std::map<Count, double> corrections(const Rule& rule) {
  std::vector<std::pair<Count, Votes>> sizes;
  for (const auto& [size, margins] : rule.measured) {
    Votes& votes = sizes.emplace_back(size, Votes{}).second;
    for (std::size_t i = 0; i < margins.size(); ++i)
      votes.emplace_back(margins[i] - value_at(rule.simulated, size),
                         std::pow(ageing, margins.size() - 1 - i));
  }
  std::map<Count, double> result;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    Votes votes = sizes[i].second;
    votes.emplace_back(0, simulation_weight);
    if (i > 0) votes.emplace_back(weighted_median(sizes[i - 1].second), neighbour_weight);
    if (i + 1 < sizes.size())
      votes.emplace_back(weighted_median(sizes[i + 1].second), neighbour_weight);
    result[sizes[i].first] = weighted_median(std::move(votes));
  }
  return result;
}

std::map<Count, double> margins_of(const Rule& rule) {
  const std::map<Count, double> corrected = corrections(rule);
  std::map<Count, double> margins;
  for (const auto& [size, margin] : rule.simulated) {
    // Between two nearby sizes that measurements have corrected, the simulated points are dropped.
    const auto high = corrected.lower_bound(size);
    const bool is_covered = high != corrected.begin() && high != corrected.end() &&
                            high->first <= 4 * std::prev(high)->first && high->second != 0 &&
                            std::prev(high)->second != 0;
    if (!is_covered) margins[size] = margin + value_at(corrected, size);
  }
  for (const auto& [size, correction] : corrected)
    margins[size] = value_at(rule.simulated, size) + correction;
  return margins;
}

std::string identifier(const std::string& text) {
  std::string name;
  for (const char letter : text) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                          (letter >= '0' && letter <= '9');
    if (is_plain || (!name.empty() && name.back() != '_')) name += is_plain ? letter : '_';
  }
  return name;
}

}  // namespace

void Rule::learn(const Curve& curve) {
  for (const auto& [size, point] : curve.points) {
    std::vector<double>& margins = measured[size];
    margins.push_back(std::log(point.speedup()));
    margins.erase(margins.begin(), margins.end() - std::min(max_kept, std::ssize(margins)));
  }
}

std::vector<std::pair<Count, bool>> Rule::thresholds() const {
  const std::map<Count, double> margins = margins_of(*this);
  std::vector<std::pair<Count, bool>> found{{0, margins.begin()->second > 0}};
  for (auto low = margins.begin(), high = std::next(low); high != margins.end(); low = high++) {
    if ((high->second > 0) == found.back().second) continue;
    const double zero = std::exp2(std::lerp(octave(low->first), octave(high->first),
                                            low->second / (low->second - high->second))) -
                        1;
    found.emplace_back(std::clamp(static_cast<Count>(std::ceil(zero)), low->first + 1, high->first),
                       high->second > 0);
  }
  return found;
}

Policy policy_of(const Findings& found) {
  Policy policy;
  for (const Finding& finding : found.contests) {
    if (finding.predicted.points.empty()) continue;
    const Contest& contest = finding.contest;
    const std::string stem =
        identifier(contest.question + '_' + (contest.op.empty() ? found.workload : contest.op) +
                   '_' + contest.variant.name);
    Rule rule{stem, found.axis, contest, finding.machine, finding.variant_machine, {}};
    for (int copy = 2; std::ranges::count(policy, rule.name, &Rule::name) > 0; ++copy)
      rule.name = identifier(stem + '_' + std::to_string(copy));
    // A tie keeps the baseline.
    for (const auto& [size, point] : finding.predicted.points) {
      const bool wins = finding.predicted.verdict(point) == Verdict::wins;
      rule.simulated[size] = point.both_fit()
                                 ? std::log(point.speedup() / (1 + finding.predicted.tie))
                                 : (wins ? 1 : -1);
    }
    if (finding.measured) rule.learn(*finding.measured);
    policy.push_back(std::move(rule));
  }
  return policy;
}

Count learn_from(Policy& policy, const std::string& measurements, const std::string& device) {
  Count pairs = 0;
  for (Rule& rule : policy) {
    Axis any_size = rule.axis;
    any_size.from = 1;
    any_size.to = INT64_MAX;
    const Curve curve = recorded_curve(
        rule.contest, any_size, read_measurements(measurements, device, rule.machine),
        read_measurements(measurements, device, rule.variant_machine));
    rule.learn(curve);
    pairs += std::ssize(curve.points);
  }
  return pairs;
}

}  // namespace xsim
