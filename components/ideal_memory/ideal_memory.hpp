#pragma once

#include "sim/core/clock.hpp"

namespace xsim {

struct IdealMemoryConfig {
  double bandwidth = 0;
  Delay latency;
  Count size = 0;
};

}  // namespace xsim
