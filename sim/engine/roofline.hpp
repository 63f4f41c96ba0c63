#pragma once

#include "sim/config/machine.hpp"
#include "sim/workload/workload.hpp"

namespace xsim {

/// The least time that some work can take, by resource.
struct Roof {
  double compute_s = 0;
  double memory_s = 0;

  [[nodiscard]] double time_s() const { return std::max(compute_s, memory_s); }
};

/// `dtype` is what the arrays compute in.
Roof roof_of(const Machine& machine, const Work& work, Dtype dtype);

}  // namespace xsim
