#pragma once

#include <vector>

#include "sim/base/arithmetic.hpp"

// How `fast` runs only some iterations of a kernel's loops. Each one that runs has a weight: the
// number of iterations that it stands for.
namespace xsim {

/// The first `head` and the last `tail` iterations run with weight 1. Of those between, about the
/// share `keep` runs, in evenly spread runs of `run` iterations.
struct LoopSample {
  Count head = 1;
  Count tail = 0;
  Count run = 1;
  double keep = 1;
  /// The kept iterations directly follow the head, so that caches hold what they reuse.
  bool is_contiguous = false;

  bool operator==(const LoopSample&) const = default;
};

struct LaunchSample {
  /// The blocks that the machine holds at once. The grid is a loop over such waves.
  Count wave = 1;
  LoopSample grid;
  /// By the position of the loop's statement.
  std::vector<LoopSample> loops;
  /// If not 0, a seed that picks the weighted waves' blocks from all over the grid.
  Count shuffle = 0;

  bool operator==(const LaunchSample&) const = default;
};

/// Steps through the iterations of a loop that a sample keeps.
class SampledIterations {
 public:
  SampledIterations() = default;
  SampledIterations(Count count, const LoopSample& sample);

  [[nodiscard]] bool is_over() const { return iteration_ >= count_; }
  [[nodiscard]] Count iteration() const { return iteration_; }
  /// The name of `iteration` in release 0.1.
  [[nodiscard]] Count turn() const { return iteration_; }
  [[nodiscard]] double weight() const { return weight_; }
  void advance() {
    if (++iteration_ == jump_at_) jump();
  }

 private:
  void jump();

  Count count_ = 0;
  Count iteration_ = 0;
  double weight_ = 1;
  Count head_ = 0;
  Count middle_ = 0;
  Count run_ = 1;
  Count runs_ = 0;
  Count runs_begun_ = 0;
  bool is_contiguous_ = false;
  Count jump_at_ = -1;
};

/// Steps through the blocks of a grid that a sample keeps; all of them without a sample.
class Blocks {
 public:
  Blocks() = default;
  Blocks(Count grid, const LaunchSample* sampling)
      : grid_(grid),
        wave_(sampling != nullptr ? sampling->wave : grid),
        waves_(ceil_div(grid, wave_), sampling != nullptr ? sampling->grid : LoopSample{}),
        sampling_(sampling) {}

  [[nodiscard]] bool is_over() const { return position() >= grid_; }
  /// Whether the machine could hold all the blocks that are left.
  [[nodiscard]] bool is_near_end() const { return grid_ - position() <= wave_; }
  [[nodiscard]] Count block() const {
    return waves_.weight() > 1 && sampling_->shuffle != 0 ? shuffled() : position();
  }
  [[nodiscard]] double weight() const { return waves_.weight(); }
  void advance() {
    ++started_;
    if (++in_wave_ < wave_) return;
    in_wave_ = 0;
    waves_.advance();
  }

 private:
  [[nodiscard]] Count position() const { return waves_.iteration() * wave_ + in_wave_; }

  [[nodiscard]] Count shuffled() const;

  Count grid_ = 0;
  Count wave_ = 1;
  SampledIterations waves_;
  Count in_wave_ = 0;
  Count started_ = 0;
  const LaunchSample* sampling_ = nullptr;
};

}  // namespace xsim
