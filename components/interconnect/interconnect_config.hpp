#pragma once

#include "sim/machine/component/component_type.hpp"

namespace xsim {

enum class Topology { crossbar, mesh, torus };

struct InterconnectConfig {
  std::optional<Clock> clock;
  Topology topology = Topology::crossbar;
  Count link_width = 0;
  /// 0 until the numbers of senders and targets are known.
  Count target_link_width = 0;
  Delay latency;
  Count queue_depth = 0;
  Count interleave = 0;
  bool address_hash = false;
  bool multicast = false;
  Count mesh_columns = 0;
  Delay hop_latency;
  Count dies = 1;
  Count die_link_width = 0;
  Delay die_latency;

  [[nodiscard]] Count columns_for(Count routers) const {
    Count columns = 1;
    while (columns * columns < routers) ++columns;
    return mesh_columns > 0 ? mesh_columns : columns;
  }
  [[nodiscard]] Count target_width(Count senders, Count targets) const {
    return target_link_width > 0 ? target_link_width
                                 : link_width * std::max<Count>(1, ceil_div(senders, targets));
  }
};

namespace interconnect_counter {
enum : std::size_t {
  requests,
  read_bytes,
  write_bytes,
  multicast_bytes,
  hops,
  contention_cycles,
  busiest_link_cycles,
  die_bytes,
  count
};
}

ComponentType interconnect_type();
PowerAreaModel interconnect_costs();

}  // namespace xsim
