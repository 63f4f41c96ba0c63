#include "sim/engine/roofline.hpp"

#include <algorithm>

#include "sim/config/arithmetic_path.hpp"

namespace xsim {

Roof roof_of(const Machine& machine, const Work& work, const Precision& precision, bool is_cold) {
  Roof roof;
  roof.compute_s = std::max(
      share(2 * real(work.macs), peak_flops(machine, precision.activations, precision.weights)),
      share(real(work.vector_flops), machine.peak_vector_flops()));
  double reads = real(work.read_bytes);
  double writes = real(work.write_bytes);
  roof.memory_s = (reads + writes) / machine.bandwidth_of(machine.require(Role::scratchpad));
  for (const Component* level : machine.memory_path()) {
    // An interconnect carries reads and writes on separate links.
    const double bytes =
        level->role() == Role::interconnect ? std::max(reads, writes) : reads + writes;
    roof.memory_s = std::max(roof.memory_s, bytes / machine.bandwidth_of(*level));
    if (level->role() != Role::cache) continue;
    // Inputs may be in a cache already, and outputs may stay in it or in its write buffer.
    const double held = real(level->count) * real(level->can.capacity + level->can.bytes_in_flight);
    if (!is_cold) reads = std::max(0.0, reads - held);
    writes = std::max(0.0, writes - held);
  }
  roof.memory_reads = reads;
  roof.memory_writes = writes;
  return roof;
}

}  // namespace xsim
