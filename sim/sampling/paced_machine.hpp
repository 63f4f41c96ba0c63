#pragma once

#include "sim/chip/kernel_runner.hpp"

namespace xsim {

/// A machine without caches, made cheap to simulate: its requests are several times as large, and
/// its memory has no banks and keeps one pace.
class PacedMachine {
 public:
  /// `demand` is that of the launch that it is to run.
  PacedMachine(const Machine& real_machine, const Demand& demand);

  /// Makes its memory take `slowness` times as long for a byte as its peak allows.
  const Machine& set_slowness(double slowness);
  /// The slowness at which `copy` takes the `cycles` that it took on the real machine. Nothing if
  /// there is none, which shows that this machine is too unlike the real one.
  std::optional<double> slowness_for(const Launch& copy, Cycles cycles);

 private:
  Machine machine_;
};

}  // namespace xsim
