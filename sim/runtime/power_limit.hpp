#pragma once

#include <functional>
#include <span>

#include "sim/chip/tally.hpp"

namespace xsim {

/// The lowest clock over the highest.
constexpr double min_throttled_speed = 0.2;

/// Runs a phase's ops on a machine at another clock, and returns their tallies.
using Rerun = std::function<std::vector<Tally>(const Machine& slower)>;

/// If `ops` draw more than the machine's tdp, replaces their tallies by those of a run at the clock
/// that holds it, and returns that clock. They stay in the machine's own cycles. Without `rerun`
/// the times are only estimated, which suffices for a slope. `rest_s` adds to the time of the mean
/// power.
std::optional<double> hold_to_power_limit(const Machine& machine, std::span<Tally> ops,
                                          double rest_s, const Rerun& rerun);

}  // namespace xsim
