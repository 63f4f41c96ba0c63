#include "sim/compile/arrangement.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/compile/placement/placement.hpp"
#include "sim/compile/placement/replicas.hpp"
#include "sim/compile/placement/tile_room.hpp"
#include "sim/compile/streams.hpp"
#include "sim/ops/matmul/in_memory.hpp"

namespace xsim {
namespace {

void note_idle_memory_units(const Machine& machine, Workload& workload) {
  const Component* units = machine.units_in_memory();
  if (units == nullptr) return;
  bool has_work = false;
  for_each_task(workload, [&](const Op& op, const Task& task) {
    has_work |= can_run_in_memory(machine, op, task);
  });
  if (!has_work)
    workload.notes.push_back(
        fmt::format("{0} stays idle, since no matmul that suits it has its weights in {1}; "
                    "`place: {{weights: {1}}}` puts them there",
                    printable(units->name), printable(machine.behind(*units)->name)));
}

}  // namespace

void schedule_and_place(const Machine& machine, Workload& workload) {
  if (workload.is_placed) return;
  const std::vector<std::vector<Op*>> groups = schedule_streams(machine, workload);
  place_tensors(machine, workload);
  replicate_tensors(machine, workload);
  note_idle_memory_units(machine, workload);
  if (backend_of(machine).compiles_graphs()) share_tile_room(machine, groups);
}

}  // namespace xsim
