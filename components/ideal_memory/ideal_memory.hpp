#pragma once

#include "sim/base/clock.hpp"

namespace xsim {

struct IdealMemoryConfig {
  double bandwidth = 0;
  Delay latency;
  Count size = 0;
  /// 0 for traffic that has no port of its own.
  double write_bandwidth = 0;
  double weight_bandwidth = 0;

  [[nodiscard]] bool has_several_ports() const { return write_bandwidth + weight_bandwidth > 0; }
};

}  // namespace xsim
