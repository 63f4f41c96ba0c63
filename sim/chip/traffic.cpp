#include "sim/chip/traffic.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

Traffic traffic_of(const Machine& machine, const Component& level, const Tally& tally) {
  const auto counter = [&](const char* name) { return tally.counter(machine, level, name); };
  const auto taking = [&](Count bytes) {
    return Traffic{bytes, share(real(bytes), machine.bandwidth_of(level))};
  };
  if (level.role() == Role::link) return taking(counter("wire_bytes"));
  if (level.role() == Role::accumulators) return taking(tally.accumulator_bytes(machine));
  if (is_dma(level.role())) {
    Count bytes = 0;
    for (const char* name : {"load_bytes", "store_bytes", "message_bytes"})
      bytes = checked_add(bytes, counter(name));
    for (const Role unit : {Role::matrix_unit, Role::vector_unit})
      bytes = checked_add(bytes, tally.counter(machine, unit, "buffer_bytes"));
    if (const Component* store = machine.core_store())
      bytes = checked_add(bytes, traffic_of(machine, *store, tally).bytes);
    return taking(bytes);
  }
  const Count reads = counter("read_bytes");
  const Count writes = counter("write_bytes");
  Traffic traffic{checked_add(reads, writes),
                  machine.min_time_in(level, real(reads), real(writes))};
  if (level.can.follows_routes) {
    traffic.min_time_s =
        std::max(traffic.min_time_s,
                 level.clock.seconds(counter("busiest_link_cycles")) / real(level.count));
  }
  if (machine.has_units(level))
    traffic.min_time_s =
        std::max(traffic.min_time_s, real(counter("bank_bytes")) / machine.bank_bandwidth());
  if (const Capabilities& can = level.can; can.weight_port > 0) {
    const Count weights = counter("weight_port_bytes");
    const Count others = reads - weights + (can.write_port > 0 ? 0 : writes);
    const double other_port = can.bytes_per_second - can.weight_port - can.write_port;
    traffic.min_time_s =
        std::max({traffic.min_time_s, real(weights) / (real(level.count) * can.weight_port),
                  real(others) / (real(level.count) * other_port)});
  }
  return traffic;
}

void hold_to_peaks(const Machine& machine, Tally& launch) {
  double min_time_s = 0;
  for (const Component& level : machine.components) {
    if (level.role() > Role::vector_unit && level.role() <= Role::memory)
      min_time_s = std::max(min_time_s, traffic_of(machine, level, launch).min_time_s);
  }
  const double missing = min_time_s * machine.clock.hertz() - real(launch.cycles.total());
  if (missing <= 0) return;
  if (missing >= real(never)) throw_too_large();
  launch.add_waits(machine, Cause::memory, static_cast<Cycles>(std::ceil(missing)));
}

}  // namespace xsim
