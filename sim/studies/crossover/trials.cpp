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

std::vector<Count> Trials::between(Count low, Count high, Count grain,
                                   std::span<const Variant* const> sides) const {
  constexpr double resolution = 1.06;
  if (high - low < 2 * grain) return {};
  for (const Variant* side : sides) {
    const bool fits = at(*side, low).fits();
    if (!timer_.fits || fits == at(*side, high).fits()) continue;
    while (high - low >= 2 * grain) {
      const Count middle = low + (high - low) / grain / 2 * grain;
      (timer_.fits({side, middle}) == fits ? low : high) = middle;
    }
    return {low, high};
  }
  if (real(high) <= resolution * real(low)) return {};
  const Count middle = std::llround(std::sqrt(real(low) * real(high)) / real(grain)) * grain;
  return {std::clamp(middle, low + grain, high - grain)};
}

}  // namespace xsim
