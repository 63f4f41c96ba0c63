#pragma once

#include "sim/studies/crossover/trials.hpp"

namespace xsim {

/// One of the variants among which the best is sought. The baselines are some of them.
struct Contender {
  Variant variant;
  /// With its machine, if the command names several.
  std::string name;
  /// The median error of its machine, as a share; 0 if that is not known.
  double error = 0;
};

/// How some contenders do at one point. They go by their index.
class Standings {
 public:
  /// `entrants` have been run at `value`.
  Standings(std::span<const Contender> all, const std::vector<std::size_t>& entrants,
            const Trials& trials, Count value);

  /// Absent if none can run and fits.
  [[nodiscard]] std::optional<std::size_t> leader() const { return leader_; }
  [[nodiscard]] bool has(std::size_t contender) const { return trials_.contains(contender); }
  /// Those that cost at most this share more than the leader.
  [[nodiscard]] std::vector<std::size_t> within(double share) const;
  /// The logarithm of how many times as much `other` costs as `one`. Both must be here.
  [[nodiscard]] double lead(std::size_t one, std::size_t other) const;
  /// The lead up to which the two are a tie.
  [[nodiscard]] double uncertainty(std::size_t one, std::size_t other) const;
  [[nodiscard]] std::vector<std::size_t> tied_with(std::size_t contender) const;

 private:
  struct Entry {
    Trial trial;
    double error;
  };

  /// Of those that fit.
  std::map<std::size_t, Entry> trials_;
  std::optional<std::size_t> leader_;
};

/// Who may lead between these points: those within `near` of the leader at one of them, or all that
/// fit at any if one of those does not fit at all of them.
std::vector<std::size_t> entrants_between(std::span<const Standings* const> points, double near);

/// The values of the axis must be multiples of this, for all of them.
Count common_grain(std::span<const Contender> all, const Axis& axis);
/// The index of each.
std::vector<std::size_t> everyone(std::span<const Contender> all);

}  // namespace xsim
