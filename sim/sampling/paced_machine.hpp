#pragma once

#include "sim/chip/kernel_runner.hpp"
#include "sim/sampling/functional_profile.hpp"

namespace xsim {

/// A cheap stand-in for a machine without caches: its requests are several times as large, and its
/// memory has no banks and a constant bandwidth (the pace).
class PacedMachine {
 public:
  /// `demand` is that of the launch to be run.
  PacedMachine(const Machine& real_machine, const Demand& demand);

  /// Sets the memory's bandwidth to its peak divided by `slowness`.
  const Machine& set_slowness(double slowness);
  /// The slowness at which `copy` takes the `cycles` that it took on the real machine. Nothing if
  /// there is none, which shows that this machine is too unlike the real one. The search ends when
  /// the cycles differ by the share `near_enough`.
  std::optional<double> slowness_for(const Launch& copy, Cycles cycles, double near_enough);

 private:
  Machine machine_;
};

}  // namespace xsim
