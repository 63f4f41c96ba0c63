#include "sim/mapping/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"

namespace xsim {

Target::Target(const Machine& machine, Needs needs)
    : scratchpad_(&machine.require(Role::scratchpad)), memory_(&machine.require(Role::memory)) {
  if (needs.array) array = machine.require(Role::matrix_unit).can.array;
  lanes = machine.require(Role::vector_unit).can.vector;
  for (const Core& core : machine.cores) {
    if (!needs.met_by(core)) continue;
    ++cores;
    arrays_per_core_ = std::clamp<Count>(std::ssize(core.arrays), 1, arrays_per_core_);
    vectors_per_core_ = std::clamp<Count>(std::ssize(core.vectors), 1, vectors_per_core_);
  }
  scratchpad_bytes = scratchpad_->can.capacity;
  buffering = machine.stack.buffering;
  multicast = machine.can_multicast();
  launch_overhead = real(machine.clock.cycles(machine.stack.launch_overhead));

  const double hertz = machine.clock.hertz();
  double core_rate = scratchpad_->can.bytes_per_second;
  double memory_rate = machine.peak_bandwidth();
  memory_latency = seconds(scratchpad_->can.latency) * hertz;
  for (const Component* level : machine.memory_path()) {
    memory_latency += seconds(level->can.latency) * hertz;
    memory_rate = std::min(memory_rate, machine.bandwidth_of(*level));
    if (level->role() == Role::interconnect) {
      core_rate = std::min(core_rate, level->can.link_bytes_per_second);
    }
  }
  memory_bytes_per_cycle_ = memory_rate / hertz;
  core_bytes_per_cycle_ =
      std::min(core_rate / hertz, real(scratchpad_->can.bytes_in_flight) / memory_latency);
}

Occupancy Target::matmul(const MatmulShape& shape, Dtype dtype) const {
  return array.occupancy(array.piece(shape, 0, arrays_per_core_), dtype);
}

Occupancy Target::vector(VectorFunction function, Count rows, Count cols) const {
  const auto [piece_rows, piece_cols] = lanes.piece(rows, cols, 0, vectors_per_core_);
  return lanes.occupancy(function, piece_rows, piece_cols);
}

double Target::byte_cost(Count run_bytes, Count pitch_bytes) const {
  if (run_bytes == pitch_bytes) return 1;
  const Count burst = memory_->can.access_bytes;
  const bool aligned = run_bytes % burst == 0 && pitch_bytes % burst == 0;
  const double moved = real(run_bytes + (aligned ? 0 : burst));
  const double row_cost = real(memory_->can.efficient_bytes);
  // Short runs open more rows, and so meet more bank conflicts, well before activates run out.
  return (std::max(moved, row_cost) + row_cost / 4) / real(run_bytes);
}

void Target::refuse(const std::string& op_name, Count least_bytes) const {
  throw InputError(scratchpad_->place_of("size"),
                   fmt::format("{}.size: {} is too small for any tile of op {}, which needs {}",
                               scratchpad_->name, format_bytes(scratchpad_bytes), quote(op_name),
                               format_bytes(least_bytes)));
}

}  // namespace xsim
