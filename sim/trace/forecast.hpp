#pragma once

// What an untimed pass through the caches' tags found. `fast` times only some of a launch's
// transfers, which would not find in the caches what they should, so they carry these odds.

#include <array>
#include <vector>

namespace xsim {

/// What became of some transfers at one cache level.
struct CacheOdds {
  /// For reads, and for writes: the share that was fetched, of the sectors that could need it.
  std::array<double, 2> miss{};
  /// Bytes written to the level behind for each byte that arrives.
  double written_out = 0;
};

struct TransferOdds {
  /// From the first cache outwards.
  std::vector<CacheOdds> levels;
  /// What the main memory moved for each byte of the transfer.
  double memory_bytes = 0;
};

/// Odds by statement, and by which of the loops around it are in their first turn.
class Forecast {
 public:
  static constexpr std::size_t deepest = 5;
  static constexpr std::size_t classes = std::size_t{1} << deepest;

  explicit Forecast(std::size_t statements) : odds_(statements * classes) {}
  TransferOdds& at(std::size_t site, std::size_t first_turns) {
    return odds_[site * classes + first_turns];
  }
  [[nodiscard]] const TransferOdds& at(std::size_t site, std::size_t first_turns) const {
    return odds_[site * classes + first_turns];
  }

 private:
  std::vector<TransferOdds> odds_;
};

}  // namespace xsim
