#pragma once

#include "sim/chip/tally.hpp"

namespace xsim {

/// The coarsest step that `fast` took to time a launch.
enum class Sampling : std::uint8_t {
  /// The launch ran in full, but after sampled launches, or it stands for similar ones.
  surroundings,
  slices,
  time,
  /// Some iterations stand for others that did not even warm the caches.
  loops
};

/// Widens a launch's margin to a 90% bound on the error of this kind of sampling.
void allow_for(Sampling sampling, const Machine& machine, Tally& launch);

/// Widens the margin of a launch whose windows missed their predictions by the share `surprise`.
void allow_for_surprise(double surprise, Tally& launch);

/// Widens the margin of a launch for the share of its time that hangs on where its last blocks run.
void allow_for_last_wave(double share_at_stake, Tally& launch);

/// Widens the margin of a launch whose copy was slowed by this factor by those on other streams.
void allow_for_neighbours(const Machine& machine, double slowdown, Tally& launch);

/// Widens the margin for an error of a few percent in the `bytes` assumed to be cached.
void allow_for_contents(const Machine& machine, double bytes, Tally& launch);

/// Widens a sampled launch's margin for the unknown phase of DRAM refresh, averaged over `runs`.
void allow_for_refresh(const Machine& machine, Count runs, Tally& launch);

}  // namespace xsim
