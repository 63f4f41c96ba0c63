#pragma once

#include <vector>

#include "sim/base/arithmetic.hpp"

// How `fast` runs only some turns of a kernel's loops. What runs carries a weight: the number of
// turns that it stands for.
namespace xsim {

/// The first and the last turns of a loop run for themselves. Of those between, about the share
/// `keep` runs, in evenly spread runs of `run` turns.
struct LoopSample {
  Count head = 1;
  Count tail = 0;
  Count run = 1;
  double keep = 1;
  /// One run follows the head, so that caches hold what it reuses.
  bool is_contiguous = false;

  bool operator==(const LoopSample&) const = default;
};

struct Thinning {
  /// The blocks that the machine holds at once. The grid is a loop over such waves.
  Count wave = 1;
  LoopSample grid;
  /// By the position of the loop's statement.
  std::vector<LoopSample> loops;
  /// If not 0, the weighted waves are made of blocks from all over the grid, which this picks.
  Count shuffle = 0;

  bool operator==(const Thinning&) const = default;
};

/// Steps through the turns of a loop that a sample keeps.
class Turns {
 public:
  Turns() = default;
  Turns(Count count, const LoopSample& sample);

  [[nodiscard]] bool is_over() const { return turn_ >= count_; }
  [[nodiscard]] Count turn() const { return turn_; }
  [[nodiscard]] double weight() const { return weight_; }
  void advance() {
    if (++turn_ == jump_at_) jump();
  }

 private:
  void jump();

  Count count_ = 0;
  Count turn_ = 0;
  double weight_ = 1;
  Count head_ = 0;
  Count middle_ = 0;
  Count run_ = 1;
  Count runs_ = 0;
  Count runs_begun_ = 0;
  bool is_contiguous_ = false;
  Count jump_at_ = -1;
};

/// The same for the blocks of a grid. Without a thinning it keeps all.
class Blocks {
 public:
  Blocks() = default;
  Blocks(Count grid, const Thinning* thinning)
      : grid_(grid),
        wave_(thinning != nullptr ? thinning->wave : grid),
        waves_(ceil_div(grid, wave_), thinning != nullptr ? thinning->grid : LoopSample{}),
        thinning_(thinning) {}

  [[nodiscard]] bool is_over() const { return position() >= grid_; }
  /// Whether the machine could hold all the blocks that are left.
  [[nodiscard]] bool is_near_end() const { return grid_ - position() <= wave_; }
  [[nodiscard]] Count block() const {
    return waves_.weight() > 1 && thinning_->shuffle != 0 ? shuffled() : position();
  }
  [[nodiscard]] double weight() const { return waves_.weight(); }
  void advance() {
    ++started_;
    if (++in_wave_ < wave_) return;
    in_wave_ = 0;
    waves_.advance();
  }

 private:
  [[nodiscard]] Count position() const { return waves_.turn() * wave_ + in_wave_; }

  [[nodiscard]] Count shuffled() const;

  Count grid_ = 0;
  Count wave_ = 1;
  Turns waves_;
  Count in_wave_ = 0;
  Count started_ = 0;
  const Thinning* thinning_ = nullptr;
};

}  // namespace xsim
