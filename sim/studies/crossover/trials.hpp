#pragma once

#include <functional>
#include <span>

#include "sim/studies/crossover/curve.hpp"
#include "sim/studies/crossover/variant.hpp"

namespace xsim {

struct TrialRequest {
  const Variant* variant;
  Count value;
};

/// Runs variants along one axis: by simulation, or on this computer.
struct Timer {
  std::function<std::vector<Trial>(const std::vector<TrialRequest>&)> run;
  /// Whether a run would fit in memory. It is set if that is much quicker to tell than to run.
  std::function<bool(const TrialRequest&)> fits{};
};

/// An obstacle, and the limit of a served variant that keeps its latency limits only in part.
constexpr const char* no_room = "does not fit in memory";
constexpr const char* late = "latency";

/// The action's trial, or one that says why there is none.
template <class Action>
Trial or_reason(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    return {error.what()};
  }
}

/// The runs of a study so far. A run that several searches need is timed once.
class Trials {
 public:
  Trials(Axis axis, Timer timer) : axis_(std::move(axis)), timer_(std::move(timer)) {}

  [[nodiscard]] const Axis& axis() const { return axis_; }
  /// Times those that are new, all at once.
  void run(const std::vector<TrialRequest>& requests);
  /// Of a request that has been run.
  [[nodiscard]] const Trial& at(const Variant& variant, Count value) const;

  /// The neighbouring values between two samples at which one of `sides` starts or stops fitting,
  /// if the timer can tell without a run.
  [[nodiscard]] std::optional<std::pair<Count, Count>> edge_of_fit(
      Count low, Count high, Count grain, std::span<const Variant* const> sides) const;
  /// A pair of which a side does not fit, without its figures: its verdict needs no run.
  [[nodiscard]] std::optional<TrialPair> unfit_pair(const Contest& contest, Count value) const;

 private:
  using Key = std::tuple<std::string, std::string, bool, std::string, Count>;
  static Key key_of(const Variant& variant, Count value);

  Axis axis_;
  Timer timer_;
  std::map<Key, Trial> trials_;
};

/// Where to look next between two values; absent if they are within 6% of each other.
[[nodiscard]] std::optional<Count> middle_of(Count low, Count high, Count grain);

/// Refinement ends after so many rounds.
constexpr int max_search_rounds = 12;

}  // namespace xsim
