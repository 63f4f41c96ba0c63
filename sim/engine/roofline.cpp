#include "sim/engine/roofline.hpp"

#include <algorithm>

namespace xsim {

Roof roof_of(const Machine& machine, const Work& work, Dtype dtype) {
  if (work.macs > 0) static_cast<void>(machine.require(Role::matrix_unit));
  Roof roof;
  roof.compute_s = std::max(share(2 * real(work.macs), machine.peak_flops(dtype)),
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
    reads = std::max(0.0, reads - held);
    writes = std::max(0.0, writes - held);
  }
  return roof;
}

}  // namespace xsim
