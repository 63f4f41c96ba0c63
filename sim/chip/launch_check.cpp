#include "sim/chip/launch_check.hpp"

#include <fmt/core.h>

namespace xsim {

CoreRoom room_of_block(const Machine& machine, const Kernel& kernel) {
  const Count registers = machine.register_file() > 0 ? kernel.buffer_bytes(true) : 0;
  const Count sums = machine.accumulator_capacity() > 0 ? kernel.accumulator_bytes() : 0;
  const Count bytes = kernel.buffer_bytes(false) + kernel.buffer_bytes(true) - registers - sums;
  return {bytes / kernel.resident, registers / kernel.resident, 1, sums / kernel.resident};
}

std::vector<std::size_t> cores_able_to_run(const Machine& machine, const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  const Needs needs{kernel.uses_array(), kernel.uses_lanes()};
  std::vector<std::size_t> cores;
  for (std::size_t i = 0; i < machine.cores.size(); ++i) {
    if (needs.met_by(machine.cores[i])) cores.push_back(i);
  }
  const auto refuse = [&](const std::string& cause) {
    throw InputError({*launch.source, kernel.line},
                     fmt::format("kernel {}: {}", kernel.name, cause));
  };
  if (cores.empty())
    refuse("it has a matmul without lanes=1, and the machine has no systolic array");
  if (std::ssize(cores) < kernel.cluster)
    refuse(fmt::format("its cluster needs {} cores, and the machine has {} that can run it",
                       kernel.cluster, cores.size()));
  for (const Statement& statement : kernel.body.statements) {
    if (statement.is_message() && machine.find(Role::link) == nullptr)
      throw InputError({*launch.source, statement.line},
                       fmt::format("{}: needs a link to another chip, and this machine has none",
                                   syntax(statement.verb).name));
    if (!statement.is_array_matmul()) continue;
    const Dtype dtype = kernel.buffers[statement.operands[1].buffer].dtype;
    const bool uses_accumulators = std::ranges::any_of(
        statement.operands,
        [&](const Operand& each) { return kernel.buffers[each.buffer].in_accumulators; });
    if (launch.has_accumulators && uses_accumulators &&
        !machine.array_for(dtype)->has_accumulators())
      refuse(machine.array_for(dtype)->name + " does not reach the accumulator memory");
    if (!is_blocked(dtype) && !machine.array_for(dtype)->can.array.rates.has(dtype))
      refuse(fmt::format("the arrays have no {}; convert it, or add lanes=1", info(dtype).name));
  }
  const Count registers = machine.register_file();
  const CoreRoom block = room_of_block(machine, kernel);
  const Count in_tile_store = block.bytes * kernel.resident;
  if (kernel.works_in_memory() && machine.units_in_memory() == nullptr)
    refuse("it has a buffer with memory=1, and no unit of the machine works in a memory");
  if (block.sums * kernel.resident > machine.accumulator_capacity())
    refuse(fmt::format("its sums need {} bytes, and {}.size is {}", block.sums * kernel.resident,
                       machine.require(Role::accumulators).name, machine.accumulator_capacity()));
  if (in_tile_store > machine.tile_capacity())
    refuse(fmt::format("its buffers need {} bytes, and {}{}.size is {}", in_tile_store,
                       machine.tile_store().role() == Role::cache ? "a core's share of " : "",
                       machine.tile_store().name, machine.tile_capacity()));
  if (registers > 0 && kernel.buffer_bytes(true) > registers)
    refuse(fmt::format("its buffers need {} bytes of registers, and a core has {}",
                       kernel.buffer_bytes(true), registers));
  return cores;
}

}  // namespace xsim
