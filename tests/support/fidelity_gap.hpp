#pragma once

#include "tests/support/fidelity_cases.hpp"

namespace xsim::test {

/// What `fast` is held against.
struct ExactFigures {
  /// For each op: its cycles, and its traffic to the memory.
  std::vector<Cycles> cycles;
  std::vector<Count> bytes;
  /// Of each cache, and of the memory's rows.
  std::vector<double> hit_rates;
  /// `fast` takes the same, so that a change to the search for them leaves these figures valid.
  TilingBook tilings;
  /// What ops on streams took less than their sum.
  Cycles hidden_cycles = 0;
};

struct OpGap {
  std::string name;
  double exact_s = 0;
  /// As shares of `exact`'s, with their signs.
  double time = 0;
  double traffic = 0;
  /// The gap is less than one refresh a run takes, or than the memory moves meanwhile.
  bool is_time_slight = false;
  bool is_traffic_slight = false;
  bool is_in_interval = false;
  double half_width = 0;
};

struct FidelityGap {
  /// Of the whole run.
  double time = 0;
  double traffic = 0;
  double hit_rate = 0;
  double simulated_fraction = 0;
  std::vector<OpGap> ops;

  /// The largest gap of one op in time or traffic that is not slight.
  [[nodiscard]] double worst_op() const;
};

/// Over the ops of many cases.
struct GapSummary {
  explicit GapSummary(std::span<const FidelityGap> gaps);

  Count ops = 0;
  /// In time; no gap is left out.
  double median = 0;
  double ninetieth = 0;
  double worst = 0;
  /// Of those that are not slight.
  double worst_traffic = 0;
  double worst_hit_rate = 0;
  double in_interval = 0;
  double median_half_width = 0;
};

/// Without `tilings` it takes those that the search finds.
ExactFigures run_exactly(const FidelityCase& test, const TilingBook& tilings = {});
FidelityGap gap_of_fast(const FidelityCase& test, const ExactFigures& exact,
                        bool is_one_of_many = false);

}  // namespace xsim::test
