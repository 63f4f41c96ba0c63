#include "sim/studies/crossover/standings.hpp"

#include <numeric>
#include <set>

namespace xsim {

Standings::Standings(std::span<const Contender> all, const std::vector<std::size_t>& entrants,
                     const Trials& trials, Count value) {
  for (const std::size_t each : entrants) {
    const Trial& trial = trials.at(all[each].variant, value);
    if (!trial.reason.empty() || !trial.fits()) continue;
    trials_.emplace(each, Entry{trial, all[each].error});
    if (!leader_ || lead(each, *leader_) > 0) leader_ = each;
  }
}

std::vector<std::size_t> Standings::within(double share) const {
  std::vector<std::size_t> found;
  for (const auto& [each, entry] : trials_) {
    if (lead(leader_.value_or(each), each) <= std::log1p(share)) found.push_back(each);
  }
  return found;
}

double Standings::lead(std::size_t one, std::size_t other) const {
  return std::log(trials_.at(other).trial.cost / trials_.at(one).trial.cost);
}

double Standings::uncertainty(std::size_t one, std::size_t other) const {
  const Entry& first = trials_.at(one);
  const Entry& second = trials_.at(other);
  return std::log1p(TrialPair{first.trial, second.trial}.uncertainty(
      std::max({min_tie, first.error, second.error})));
}

std::vector<std::size_t> Standings::tied_with(std::size_t contender) const {
  std::vector<std::size_t> found;
  for (const auto& [each, entry] : trials_) {
    if (each != contender && lead(contender, each) <= uncertainty(contender, each))
      found.push_back(each);
  }
  return found;
}

std::vector<std::size_t> entrants_between(std::span<const Standings* const> points, double near) {
  const auto within_at_any = [&](double share) {
    std::set<std::size_t> found;
    for (const Standings* point : points)
      std::ranges::copy(point->within(share), std::inserter(found, found.end()));
    return std::vector(found.begin(), found.end());
  };
  const auto drops_out = [&](std::size_t each) {
    return std::ranges::any_of(points, [&](const Standings* point) { return !point->has(each); });
  };
  return within_at_any(std::ranges::any_of(within_at_any(near), drops_out) ? HUGE_VAL : near);
}

Count common_grain(std::span<const Contender> all, const Axis& axis) {
  Count grain = 1;
  for (const Contender& each : all) grain = std::max(grain, each.variant.grain(axis));
  return grain;
}

std::vector<std::size_t> everyone(std::span<const Contender> all) {
  std::vector<std::size_t> indices(all.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace xsim
