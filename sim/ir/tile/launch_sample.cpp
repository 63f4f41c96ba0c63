#include "sim/ir/tile/launch_sample.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

SampledIterations::SampledIterations(Count count, const LoopSample& sample)
    : count_(count),
      head_(sample.head),
      middle_(count - sample.head - sample.tail),
      run_(sample.run) {
  if (sample.keep >= 1) return;
  runs_ = std::max<Count>(1, std::llround(real(middle_) * sample.keep / real(run_)));
  is_contiguous_ = sample.is_contiguous;
  if (runs_ * run_ >= middle_) return;
  jump_at_ = head_;
  if (head_ == 0) jump();
}

/// Each run lies in the middle of the iterations that it stands for, so a linear trend is exact.
void SampledIterations::jump() {
  if (runs_begun_ == runs_) {
    iteration_ = head_ + middle_;
    weight_ = 1;
    return;
  }
  const Count left_out = is_contiguous_ ? 0 : middle_ - runs_ * run_;
  iteration_ = head_ + runs_begun_ * run_ + scaled(left_out, 2 * runs_begun_ + 1, 2 * runs_);
  jump_at_ = iteration_ + run_;
  weight_ = real(middle_) / real(runs_ * run_);
  ++runs_begun_;
}

Count Blocks::shuffled() const {
  const std::uint64_t fraction =
      scramble(sampling_->shuffle) + golden_ratio * static_cast<std::uint64_t>(started_);
  const Count first = sampling_->grid.head * wave_;
  const Count end = (ceil_div(grid_, wave_) - sampling_->grid.tail) * wave_;
  return first + static_cast<Count>(WideCount{end - first} * fraction >> 64);
}

}  // namespace xsim
