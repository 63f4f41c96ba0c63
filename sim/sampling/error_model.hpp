#pragma once

#include "sim/chip/tally.hpp"

namespace xsim {

/// The coarsest step that `fast` took to time a launch.
enum class Sampling : std::uint8_t {
  /// It ran in full, but after launches that did not, or it stands for like ones.
  surroundings,
  slices,
  time,
  /// Some iterations stand for others that did not even warm the caches.
  loops
};

/// Widens a launch's margin to that within which `exact` lies 9 times in 10 or more after such
/// sampling.
void allow_for(Sampling sampling, const Machine& machine, Tally& launch);

/// Widens it for a launch whose windows differed from their predictions by this share.
void allow_for_surprise(double surprise, Tally& launch);

/// Adds what it means to a launch if a few percent more or less of the `bytes` that it should find
/// in the caches are there.
void allow_for_contents(const Machine& machine, double bytes, Tally& launch);

/// Adds what a refresh that falls in it, or does not, means to a launch that is not exact, if its
/// figures are from one of `runs` like ones.
void allow_for_refresh(const Machine& machine, Count runs, Tally& launch);

}  // namespace xsim
