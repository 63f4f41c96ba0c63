#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// Times a core's steps. Each loads into a slot, computes, and may leave a result to store. The DMA
/// engine works in order, so that store holds up the slot's next load.
class StepPipeline {
 public:
  StepPipeline(Count slots, double latency, double drain)
      : count_(slots), latency_(latency), drain_(drain) {}

  void step(double load, double compute, double store) {
    Slot& slot = next_slot();
    dma_ = std::max(dma_, slot.free_at) + slot.store + load;
    unit_ = std::max(unit_, dma_ + latency_) + compute;
    slot = {unit_ + drain_, store};
  }

  /// Calls `body(is_first, is_last)`, which takes `steps` steps. Once the slots have gone round, a
  /// further round stands for all iterations up to the last.
  template <class Body>
  void loop(Count iterations, double steps, const Body& body) {
    const auto round = static_cast<Count>(std::ceil(real(count_) / steps));
    const Count timed = std::min(iterations - 1, 2 * round + 1);
    double before = 0;
    for (Count i = 0; i < timed; ++i) {
      if (i == round + 1) before = unit_;
      body(i == 0, false);
    }
    if (timed < iterations - 1) skip((unit_ - before) / real(round) * real(iterations - 1 - timed));
    body(iterations == 1, true);
  }

  [[nodiscard]] double finish() {
    for (Count i = 0; i < count_; ++i) step(0, 0, 0);
    return dma_ + latency_;
  }

 private:
  struct Slot {
    double free_at = 0;
    double store = 0;
  };

  Slot& next_slot() {
    next_ = next_ + 1 < count_ ? next_ + 1 : 0;
    return slots_[next_];
  }

  void skip(double cycles) {
    dma_ += cycles;
    unit_ += cycles;
    for (Count i = 0; i < count_; ++i) slots_[i].free_at += cycles;
  }

  Count count_;
  double latency_;
  double drain_;
  std::vector<Slot> slots_ = std::vector<Slot>(count_);
  Count next_ = 0;
  double dma_ = 0;
  double unit_ = 0;
};

}  // namespace xsim
