#include "sim/studies/crossover/trials.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

Trials::Key Trials::key_of(const Variant& variant, Count value) {
  return {variant.part, variant.config, variant.offload.has_value(), variant.name, value};
}

void Trials::run(const std::vector<TrialRequest>& requests) {
  std::vector<TrialRequest> unknown;
  for (const TrialRequest& request : requests) {
    if (trials_.try_emplace(key_of(*request.variant, request.value)).second)
      unknown.push_back(request);
  }
  if (unknown.empty()) return;
  std::vector<Trial> timed = timer_.run(unknown);
  for (std::size_t i = 0; i < timed.size(); ++i)
    trials_[key_of(*unknown[i].variant, unknown[i].value)] = std::move(timed[i]);
}

const Trial& Trials::at(const Variant& variant, Count value) const {
  return trials_.at(key_of(variant, value));
}

std::optional<std::pair<Count, Count>> Trials::edge_of_fit(
    Count low, Count high, Count grain, std::span<const Variant* const> sides) const {
  if (!timer_.fits) return std::nullopt;
  for (const Variant* side : sides) {
    const bool fits = timer_.fits({side, low});
    if (fits == timer_.fits({side, high})) continue;
    while (high - low >= 2 * grain) {
      const Count middle = low + (high - low) / grain / 2 * grain;
      (timer_.fits({side, middle}) == fits ? low : high) = middle;
    }
    return std::pair(low, high);
  }
  return std::nullopt;
}

std::optional<TrialPair> Trials::unfit_pair(const Contest& contest, Count value) const {
  if (!timer_.fits) return std::nullopt;
  const auto side = [&](const Variant& variant) {
    return Trial{.reason = "", .obstacle = timer_.fits({&variant, value}) ? "" : no_room};
  };
  const TrialPair pair{side(contest.baseline), side(contest.variant)};
  return pair.both_fit() ? std::nullopt : std::optional(pair);
}

std::optional<Count> middle_of(Count low, Count high, Count grain) {
  constexpr double resolution = 1.06;
  if (high - low < 2 * grain || real(high) <= resolution * real(low)) return std::nullopt;
  const Count middle = std::llround(std::sqrt(real(low) * real(high)) / real(grain)) * grain;
  return std::clamp(middle, low + grain, high - grain);
}

}  // namespace xsim
