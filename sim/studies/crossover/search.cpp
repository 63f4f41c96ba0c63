#include "sim/studies/crossover/search.hpp"

#include <algorithm>

namespace xsim {

void Search::sample(const std::vector<std::vector<Count>>& values) {
  std::vector<TrialRequest> requests;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Contest& contest = (*contests_)[i];
    for (const Count value : values[i])
      requests.insert(requests.end(), {{&contest.baseline, value}, {&contest.variant, value}});
  }
  trials_->run(requests);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Contest& contest = (*contests_)[i];
    for (const Count value : values[i]) {
      const TrialPair point{trials_->at(contest.baseline, value),
                            trials_->at(contest.variant, value)};
      const std::string& reason =
          point.baseline.reason.empty() ? point.variant.reason : point.baseline.reason;
      if (reason.empty()) curves_[i].points.emplace(value, point);
      if (curves_[i].reason.empty()) curves_[i].reason = reason;
    }
  }
}

std::vector<Count> Search::values_between_verdicts(std::size_t contest, Count grain) const {
  const Curve& curve = curves_[contest];
  const std::array sides{&(*contests_)[contest].baseline, &(*contests_)[contest].variant};
  const auto state = [&](const TrialPair& point) {
    return std::tuple(curve.verdict(point) == Verdict::wins, point.baseline.fits(),
                      point.variant.fits());
  };
  std::vector<Count> values;
  if (curve.points.empty()) return values;
  for (auto low = curve.points.begin(), high = std::next(low); high != curve.points.end();
       low = high++) {
    if (state(low->second) != state(high->second))
      std::ranges::copy(trials_->between(low->first, high->first, grain, sides),
                        std::back_inserter(values));
  }
  return values;
}

void Search::run(const std::vector<double>& ties) {
  const Axis& axis = trials_->axis();
  std::vector<Count> grains;
  std::vector<std::vector<Count>> values;
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    const Contest& contest = (*contests_)[i];
    curves_[i].tie = ties[i];
    grains.push_back(std::max(contest.baseline.grain(axis), contest.variant.grain(axis)));
    values.push_back(axis.first_values(grains.back()));
  }
  for (int round = 0; round < max_search_rounds; ++round) {
    sample(values);
    for (std::size_t i = 0; i < curves_.size(); ++i)
      values[i] = values_between_verdicts(i, grains[i]);
  }
  if (std::ranges::all_of(curves_, [](const Curve& curve) { return curve.points.empty(); }))
    throw InputError({}, curves_.front().reason);
}

}  // namespace xsim
