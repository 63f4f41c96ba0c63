#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Each prints its figures beside their goals. None fails for being slow.
namespace xsim::test {

/// The speed of this computer, to hold the other figures against.
void benchmark_yardstick();
/// The first command, in a new build folder and with no compiler cache.
void benchmark_build();
void benchmark_main_job();
void benchmark_exact();
void benchmark_presets();
void benchmark_crossovers();
void benchmark_models();
/// Every model in the reference data's `models/recent`.
void benchmark_recent_models();
/// `peer` is the command that starts SCALE-Sim, or empty for its stated times.
void benchmark_scalesim(const std::vector<std::string>& peer);
void benchmark_serving();
void benchmark_rows();
void benchmark_tilings();
struct FidelityChoice {
  /// Empty for all.
  std::string family;
  /// For other cases than the tests': the first of their seeds, and where `exact`'s figures are
  /// kept.
  std::uint64_t first_seed = 0;
  std::string record;
  /// If set, the family's workloads run on this machine.
  std::string machine;
  std::size_t cases = 100;
  bool is_one_of_many = false;
};
void benchmark_fidelity(const FidelityChoice& choice);
/// `dramsim3` is the path of DRAMsim3's program, or empty for its stated rates.
void benchmark_replay(const std::string& dramsim3, std::string dramsim3_configs);

}  // namespace xsim::test
