#include "sim/studies/crossover/search.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// Between two speed-ups that the sampler cannot tell apart, a search would follow its noise.
bool is_flat(const TrialPair& before, const TrialPair& after) {
  return before.both_fit() &&
         std::abs(std::log(before.speedup() / after.speedup())) < before.uncertainty(0) / 2;
}

}  // namespace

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

std::vector<Count> Search::refine(std::size_t contest, Count grain) {
  Curve& curve = curves_[contest];
  const Contest& pair = (*contests_)[contest];
  const std::array sides{&pair.baseline, &pair.variant};
  const auto wins = [&](const TrialPair& point) { return curve.verdict(point) == Verdict::wins; };
  std::vector<Count> values;
  if (curve.points.empty()) return values;
  for (auto low = curve.points.begin(); std::next(low) != curve.points.end();) {
    const auto& [from, before] = *low;
    const auto& [to, after] = *std::next(low);
    const bool fits_alike = before.baseline.fits() == after.baseline.fits() &&
                            before.variant.fits() == after.variant.fits();
    const auto edge = fits_alike ? std::nullopt : trials_->edge_of_fit(from, to, grain, sides);
    if (edge) {
      const std::size_t known = curve.points.size();
      for (const auto& [value, near, far] :
           {std::tuple(edge->first, &before, &after), {edge->second, &after, &before}}) {
        if (const std::optional<TrialPair> unfit = trials_->unfit_pair(pair, value)) {
          curve.points.emplace(value, *unfit);
        } else if (wins(*near) && !wins(*far) && !curve.points.contains(value)) {
          values.push_back(value);
        }
      }
      // The other side may have an edge in what is left.
      if (curve.points.size() > known) continue;
    } else if (!fits_alike || (wins(before) != wins(after) && !is_flat(before, after))) {
      if (const std::optional<Count> middle = middle_of(from, to, grain)) values.push_back(*middle);
    }
    ++low;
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
    for (std::size_t i = 0; i < curves_.size(); ++i) values[i] = refine(i, grains[i]);
  }
  if (std::ranges::all_of(curves_, [](const Curve& curve) { return curve.points.empty(); }))
    throw InputError({}, curves_.front().reason + " (comparing " +
                             printable(contests_->front().variant.name) + " with " +
                             printable(contests_->front().baseline.name) + ")");
}

}  // namespace xsim
