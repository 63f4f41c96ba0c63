#include "sim/sampling/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace xsim {
namespace {

/// Loads nearer than this count as alike.
constexpr double like_distance = 0.1;
/// The opening window fills the queues, so it counts only for classes that no other measured.
constexpr double opening_weight = 0.01;

}  // namespace

double MemoryLoad::distance(const MemoryLoad& other) const {
  return share(
      std::abs(reads - other.reads) + std::abs(writes - other.writes),
      std::max({reads + writes, other.reads + other.writes, std::min(slight, other.slight)}));
}

void CostModel::close_window(Count enough, const MemoryLoad& load) {
  windows_.push_back(load);
  for (Class& each : classes_) {
    if (each.open.commands > 0) each.last_window = each.windows.size();
    each.fresh.add(each.windows.emplace_back(std::exchange(each.open, {})));
    const bool is_first = !each.rate && each.fresh.commands > 0 && each.in_flight == 0;
    if (each.fresh.commands < enough && !is_first) continue;
    each.rate = share(each.fresh.cycles, each.fresh.work);
    each.fresh = {};
  }
}

double CostModel::distance(const MemoryLoad& load) const {
  double minimum = 1;
  for (const MemoryLoad& window : windows_) minimum = std::min(minimum, window.distance(load));
  return minimum;
}

void CostModel::close_skip(double cycles, const MemoryLoad& load) {
  Skip& skip = skips_.emplace_back(Skip{cycles, load, windows_.size(), {}});
  for (std::size_t index = 0; index < classes_.size(); ++index) {
    Class& each = classes_[index];
    if (each.used > 0)
      skip.uses.push_back({index, std::exchange(each.used, 0), each.rate.value_or(0)});
  }
}

double CostModel::foreign_share(std::size_t window, const Skip& skip) const {
  double all = 0;
  double shared = 0;
  for (const Class& each : classes_) all += each.windows[window].cycles;
  for (const Use& use : skip.uses) shared += classes_[use.index].windows[window].cycles;
  return share(all - shared, all);
}

double CostModel::weight_of(std::size_t window, const Skip& skip) const {
  const double apart =
      std::abs(static_cast<double>(window) + 0.5 - static_cast<double>(skip.windows_before));
  const double distance =
      std::max(windows_[window].distance(skip.load), has_phases_ ? foreign_share(window, skip) : 0);
  const double unlike = 1 + distance / like_distance;
  return (window == 0 ? opening_weight : 1) / (apart * unlike * unlike * unlike);
}

double CostModel::skipped_cycles() const {
  double cycles = 0;
  std::vector<double> weights(windows_.size());
  for (const Skip& skip : skips_) {
    for (std::size_t window = 0; window < weights.size(); ++window)
      weights[window] = weight_of(window, skip);
    double assumed = 0;
    double found = 0;
    for (const auto& [index, work, rate] : skip.uses) {
      Measured all;
      for (std::size_t window = 0; window < weights.size(); ++window)
        all.add(classes_[index].windows[window], weights[window]);
      assumed += work * rate;
      found += work * share(all.cycles, all.work);
    }
    cycles += assumed > 0 ? skip.cycles * found / assumed : skip.cycles;
  }
  return cycles;
}

}  // namespace xsim
