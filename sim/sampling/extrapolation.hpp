#pragma once

#include "sim/chip/tally.hpp"
#include "sim/chip/unit_ledger.hpp"
#include "sim/sampling/functional_profile.hpp"

namespace xsim {

inline double peak_bytes_per_cycle(const Machine& machine) {
  return machine.peak_bandwidth() / machine.clock.hertz();
}

/// Scales a sampled launch's figures to the whole launch. The two functional profiles correct for
/// kept iterations that are lighter or heavier than the rest.
class Extrapolation {
 public:
  Extrapolation(const Machine& machine, const Launch& launch, const FunctionalProfile& own,
                const FunctionalProfile& full)
      : machine_(&machine),
        own_(&own),
        full_(&full),
        skips_waves_(launch.thinning != nullptr && launch.thinning->grid.keep < 1) {}

  /// Makes every ledger add up to the whole launch, which took `weighted_cycles` by the weights.
  void stretch(std::vector<UnitLedger>& ledgers, double weighted_cycles) const;
  void scale_counters(Tally& tally) const;

 private:
  const Machine* machine_;
  const FunctionalProfile* own_;
  const FunctionalProfile* full_;
  bool skips_waves_;
};

/// Runs a sampled launch with functional profile `own` on a fresh chip, and extrapolates to `full`.
Tally run_sampled(const Machine& machine, const Launch& launch, const FunctionalProfile& own,
                  const FunctionalProfile& full);

}  // namespace xsim
