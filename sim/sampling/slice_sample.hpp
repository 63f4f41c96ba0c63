#pragma once

#include "sim/machine/machine.hpp"

namespace xsim {

/// Sampling in space. A crossbar that hashes addresses over many slices of a cache gives each a
/// like share of the traffic, so some of them stand for the rest, with the same share of each
/// level behind them.
class SliceSample {
 public:
  /// Keeps all slices.
  SliceSample() = default;
  /// Keeps as few slices as is accurate. Keeps all if the machine has no such crossbar, or has so
  /// little in flight that each request's slowest slice sets the time.
  explicit SliceSample(const Machine& machine);

  /// A sample with about twice as many slices.
  [[nodiscard]] SliceSample finer() const {
    SliceSample finer = *this;
    finer.stride_ = ceil_div(stride_, 2);
    return finer;
  }

  [[nodiscard]] Count stride() const { return stride_; }
  [[nodiscard]] bool is_whole() const { return stride_ == 1; }
  /// The slices that each simulated one stands for.
  [[nodiscard]] double weight() const { return real(groups_) / real(ceil_div(groups_, stride_)); }
  /// Whether a level of the memory path sees only the sampled addresses.
  [[nodiscard]] bool samples(const Machine& machine, const Component& level) const {
    return !is_whole() && &level != &machine.first_level();
  }
  /// How many of a level's `count` instances are simulated.
  [[nodiscard]] Count kept_of(Count count) const {
    return count / groups_ * ceil_div(groups_, stride_);
  }
  /// The number that one of `count` instances has among the simulated ones, or -1.
  [[nodiscard]] Count number_of(Count instance, Count count) const {
    const auto [group, member] = std::div(instance, count / groups_);
    return group % stride_ == 0 ? group / stride_ * (count / groups_) + member : -1;
  }

 private:
  /// A group is one instance of the memory with its slices. Every `stride_`th is simulated.
  Count groups_ = 1;
  Count stride_ = 1;
};

}  // namespace xsim
