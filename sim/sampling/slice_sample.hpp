#pragma once

#include "sim/machine/machine.hpp"

namespace xsim {

/// Sampling in space. A crossbar that hashes addresses over many slices of a cache gives each a
/// like share of the traffic, so some of them, with all that lies behind those, stand for the rest.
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
  /// Whether it leaves out instances of a component, and whether it keeps this one.
  [[nodiscard]] bool samples(const Component& component) const {
    return !is_whole() && (component.role() == Role::cache || component.role() == Role::memory);
  }
  [[nodiscard]] bool keeps(const Component& component, Count instance) const {
    return !samples(component) || instance * groups_ / component.count % stride_ == 0;
  }

 private:
  /// A group is one instance of the memory with its slices. Every `stride_`th is simulated.
  Count groups_ = 1;
  Count stride_ = 1;
};

}  // namespace xsim
