#include "sim/compile/arrangement.hpp"

#include "sim/compile/backends/backends.hpp"
#include "sim/compile/placement/placement.hpp"
#include "sim/compile/placement/replicas.hpp"
#include "sim/compile/placement/tile_room.hpp"
#include "sim/compile/streams.hpp"

namespace xsim {

void schedule_and_place(const Machine& machine, Workload& workload) {
  if (workload.is_placed) return;
  const std::vector<std::vector<Op*>> groups = schedule_streams(machine, workload);
  place_tensors(machine, workload);
  replicate_tensors(machine, workload);
  if (backend_of(machine).compiles_graphs()) share_tile_room(machine, groups);
}

}  // namespace xsim
