#pragma once

#include <array>
#include <vector>

#include "sim/chip/kernel_runner.hpp"

namespace xsim {

/// The resources that a set of commands uses.
struct Demand {
  double commands = 0;
  /// Rows of transfers; a dense transfer counts as one.
  double rows = 0;
  /// Bytes requested from the memory system, and the extra bytes that multicast delivers.
  double read_bytes = 0;
  double write_bytes = 0;
  double copied_bytes = 0;
  /// Bytes sent to other chips.
  double sent_bytes = 0;
  /// What the launch's busiest store then moves for the loads, and for the stores, as the bytes
  /// that would take as long in the main memory.
  std::array<double, 2> memory_bytes{};
  /// The cycles for which the commands hold one array, and one vector unit, of their cores.
  std::array<double, 2> unit_cycles{};

  /// What units in a memory read from its banks, as the bytes that its bus moves in that time.
  double bank_bytes = 0;

  void add(const Demand& other, double times = 1);
  [[nodiscard]] double traffic() const { return read_bytes + write_bytes + bank_bytes; }
  [[nodiscard]] double memory_traffic() const { return memory_bytes[0] + memory_bytes[1]; }
  /// The amount that a counter of this kind grows with, outside the stores.
  [[nodiscard]] double amount(Growth growth) const;
};

/// A launch's commands, counted without being timed.
struct FunctionalProfile {
  /// Totals of the commands that the sample keeps: unweighted, and weighted.
  Demand kept;
  Demand whole;
  /// The same two for each store, of which only the bytes are set.
  std::vector<Demand> kept_by_store;
  std::vector<Demand> whole_by_store;
  std::size_t busiest_store = 0;
  /// Weighted totals, by statement.
  std::vector<Demand> statements;
  std::vector<Cursor::LoopTotal> loops;
  /// Weighted counters of each kind of unit.
  std::vector<std::vector<double>> unit_counters;
  /// False if a cluster's blocks would not reach the same barriers, or a receive lacks its send.
  bool clusters_agree = true;
};

/// Counts commands as if all cores had `units`.
class FunctionalProfiler {
 public:
  FunctionalProfiler(const Machine& machine, const Launch& launch, const CoreUnits& units);
  /// Walks the launch's blocks one after another.
  FunctionalProfile walk();

 private:
  /// A statement's last piece of work, which the next one nearly always repeats.
  struct Work {
    /// Its sizes, and the bytes of its tiles, which differ with whether it accumulates.
    std::array<Count, 4> shape{};
    double cycles = 0;
    std::vector<Count> counters;
    std::size_t kind = 0;
    double weight = 0;
  };
  void count(const Command& command, Count block);
  FunctionalProfile finish();
  void keep_busiest_store();
  const Work& work_of(const Command& command);
  void add_counters(Work& work);
  [[nodiscard]] double in_bursts(const Command& command, std::size_t store) const;

  const Machine* machine_;
  const Launch* launch_;
  const CoreUnits* units_;
  bool can_multicast_;
  /// By store.
  std::vector<Divisor> bursts_;
  /// By statement: the store that it last used.
  std::vector<std::size_t> stores_;
  std::vector<Work> works_;
  FunctionalProfile profile_;
};

/// Counts a launch on the cores of `runner`, which runs nothing.
FunctionalProfile functional_profile(const KernelRunner& runner, const Launch& launch);

}  // namespace xsim
