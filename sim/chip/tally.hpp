#pragma once

#include <vector>

#include "sim/base/result.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The raw counts of one launch, or of many added up.
struct Tally {
  /// The cycles of each launch's busiest compute unit.
  CyclesByCause cycles;
  /// The busy cycles of each launch's busiest DMA engine.
  Cycles transfer_cycles = 0;
  /// Parts of `cycles`: the software stack's fixed overheads, and the cycles simulated in detail.
  Cycles host_cycles = 0;
  Cycles simulated_cycles = 0;
  /// For the last launch of a `streams` block: how much less than their sum its launches took.
  Cycles hidden_cycles = 0;
  /// `exact` lies within this of `cycles`.
  double margin_cycles = 0;
  /// For each component of the machine, its counters summed over its instances.
  std::vector<std::vector<Count>> counters;
  /// For each component, what a lower voltage saved of its energy; empty if there was none.
  std::vector<double> saved_j{};

  /// Cycles in which all units wait for the host.
  static Tally of_host(const Machine& machine, Cycles cycles);
  /// Counts `other` as having happened `times` times, and been simulated once or not at all.
  void add(const Tally& other, Count times = 1, bool was_simulated = true);

  /// Makes it longer by waits of one cause, for all units.
  void add_waits(const Machine& machine, Cause cause, Cycles waits);
  /// Makes it shorter, taking stalls before busy cycles.
  void remove_waits(const Machine& machine, Cycles waits);

  /// A counter summed over the machine's components with this role.
  [[nodiscard]] Count counter(const Machine& machine, Role role, std::string_view name) const;
  [[nodiscard]] Count counter(const Machine& machine, const Component& component,
                              std::string_view name) const;
  Count& counter(const Machine& machine, const Component& component, std::string_view name);
  /// A counter summed over the memories that are no scratchpads.
  [[nodiscard]] Count off_chip(const Machine& machine, std::string_view name) const;
  /// What the arrays have moved in their accumulator memory.
  [[nodiscard]] Count accumulator_bytes(const Machine& machine) const;
  /// The dynamic energy of a component's counted events, in joules.
  [[nodiscard]] double switching_energy(const Machine& machine, const Component& component) const;
  /// Sets time, stalls, memory traffic, bottleneck and switching energy, and leaves the work and
  /// the roofline.
  void fill_in(Figures& figures, const Machine& machine) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(cycles.spent, transfer_cycles, host_cycles, simulated_cycles, hidden_cycles,
            margin_cycles, counters, saved_j);
  }
};

/// Takes cycles from counts by Cause, stalls before busy ones.
void remove_cycles(std::span<Count> by_cause, Cycles cycles);

struct TimedLaunch {
  Tally tally;
  /// False if the launch reused the figures of a similar one.
  bool was_simulated = true;
};

}  // namespace xsim
