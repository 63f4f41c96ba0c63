#include "sim/runtime/roofline.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/base/text.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/machine/component/network_shape.hpp"
#include "sim/ops/matmul/in_memory.hpp"

namespace xsim {
namespace {

double joules_of(const Component& component, const std::string& counter) {
  const auto found = component.costs.joules.find(counter);
  return found != component.costs.joules.end() ? found->second : 0;
}

/// Adds the bounds of the levels on the way to one store.
void add_store(const Machine& machine, std::size_t store, const Work& work,
               const Residency& residency, Roof& roof) {
  double reads = real(work.read_bytes);
  double writes = real(work.write_bytes);
  double old_reads = residency.old_bytes;
  auto kept = residency.kept_bytes.begin();
  double held = 0;
  for (const Component* level : machine.memory_path(store)) {
    if (const double time_s = machine.min_time_in(*level, reads, writes); time_s >= roof.memory_s) {
      roof.memory_s = time_s;
      roof.slowest_level = level;
    }
    if (level->role() != Role::cache) continue;
    // Inputs may be in a cache already, and outputs may stay in it or in its write buffer.
    held += bytes_held_by(*level);
    if (kept != residency.kept_bytes.end()) old_reads -= *kept++;
    reads = std::max({0.0, old_reads, real(work.read_bytes) - held});
    writes = std::max(0.0, real(work.write_bytes) - held);
  }
  const Component& end = machine.store(store);
  roof.store_energy_j +=
      reads * joules_of(end, "read_bytes") + writes * joules_of(end, "write_bytes");
  if (store == 0 || !end.can.is_on_chip)
    roof.memory_peak_s = std::max(roof.memory_peak_s, machine.min_time_in(end, reads, writes));
  if (end.can.is_on_chip) return;
  roof.memory_reads += reads;
  roof.memory_writes += writes;
}

/// For each store, the bytes of `work` less those of the operands in other stores. An op may touch
/// only a part of an operand, so this is a lower bound. `work` leaves out what passes between its
/// tasks.
std::vector<Work> traffic_by_store(const Machine& machine, const Op& op, const Work& work) {
  const auto is_placed = [](const Task& task) {
    return std::ranges::any_of(task.tensors, &TensorRef::store);
  };
  if (std::ranges::none_of(op.tasks, is_placed)) return {};
  std::vector<Work> by_store(machine.stores.size(), work);
  // By storage and store: the bytes that the op reads from outside, and those that it leaves.
  std::map<std::pair<std::size_t, std::size_t>, Work> outer;
  for (const Task& task : op.tasks) {
    const std::vector<TaskOperand> operands = task.shape.operands(op.precision);
    for (const bool writes : {false, true}) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (writes != operands[i].is_written()) continue;
        Work& own = outer[{task.tensors[i].storage, task.tensors[i].store}];
        if (writes) {
          own.write_bytes += operands[i].bytes();
        } else if (own.write_bytes > 0) {
          own.write_bytes = 0;
        } else {
          own.read_bytes += operands[i].bytes();
        }
      }
    }
  }
  for (const auto& [key, own] : outer) {
    for (std::size_t store = 0; store < by_store.size(); ++store) {
      if (store == key.second) continue;
      by_store[store].read_bytes = std::max<Count>(0, by_store[store].read_bytes - own.read_bytes);
      by_store[store].write_bytes =
          std::max<Count>(0, by_store[store].write_bytes - own.write_bytes);
    }
  }
  return by_store;
}

/// The bound if the units in a memory multiply by the op's weights that lie there.
Roof roof_in_memory(const Machine& machine, const Op& op, Work work, std::vector<Work> by_store) {
  const Component& units = *machine.units_in_memory();
  const Component& memory = *machine.behind(units);
  Count in_banks = 0;
  for (const Task& task : op.tasks) {
    if (!can_run_in_memory(machine, op, task)) continue;
    const Count bytes = std::min(work.read_bytes, task.shape.operands(op.precision)[1].bytes());
    in_banks += bytes;
    work.read_bytes -= bytes;
    if (by_store.empty()) continue;
    Count& own = by_store[task.tensors[1].store].read_bytes;
    own = std::max<Count>(0, own - bytes);
  }
  if (in_banks == 0) return {.compute_s = HUGE_VAL};
  Roof roof = roof_of(machine, work, op.precision, {}, by_store);
  const Dtype dtype = units.can.vector.computes_in(op.precision.matmul_input());
  roof.compute_s = 2 * real(work.macs - work.skipped_macs) / machine.flops_of(units, dtype);
  const double reading_s = real(in_banks) / machine.bank_bandwidth();
  if (reading_s > roof.memory_s) roof.slowest_level = &memory;
  roof.memory_s = std::max(roof.memory_s, reading_s);
  roof.memory_peak_s = std::max(roof.memory_peak_s, reading_s);
  roof.store_energy_j += real(in_banks) * joules_of(memory, "bank_bytes");
  return roof;
}

}  // namespace

Cycles min_cycles_in(const Machine& machine, double time_s) {
  const double cycles = std::ceil(time_s * machine.clock.hertz() * (1 - 1e-12));
  if (cycles >= real(never)) throw_too_large();
  return static_cast<Cycles>(cycles);
}

double bytes_held_by(const Component& cache) {
  return real(cache.count) * real(cache.can.capacity + cache.can.bytes_in_flight);
}

Roof roof_of(const Machine& machine, const Op& op, Count step, const Residency& residency) {
  const Work work = work_of(op, step);
  const std::vector<Work> by_store = traffic_by_store(machine, op, work);
  const Roof on_cores = roof_of(machine, work, op.precision, residency, by_store);
  if (machine.units_in_memory() == nullptr) return on_cores;
  const Roof in_memory = roof_in_memory(machine, op, work, by_store);
  return in_memory.time_s() < on_cores.time_s() ? in_memory : on_cores;
}

Roof roof_of(const Machine& machine, const Preload& preload) {
  Roof roof;
  add_store(machine, preload.from.store, {.read_bytes = preload.bytes}, {}, roof);
  add_store(machine, preload.to.store, {.write_bytes = preload.bytes}, {}, roof);
  return roof;
}

Roof roof_of(const Machine& machine, const Work& work, const Precision& precision,
             const Residency& residency, std::span<const Work> by_store) {
  Roof roof;
  roof.compute_s = std::max(share(2 * real(work.macs - work.skipped_macs),
                                  peak_flops(machine, precision.matmul_input(), precision.weights)),
                            share(real(work.vector_flops), machine.peak_function_flops()));
  if (work.link_bytes > 0) {
    const Component* link = machine.find(Role::link);
    if (link == nullptr)
      throw ValueError(
          quote(machine.name) +
          " has no link to other chips; add a component such as `link: {type: pcie5}`");
    const auto& config = std::any_cast<const LinkConfig&>(link->config);
    const bool reduces =
        config.topology == LinkTopology::switched && config.reduction_bandwidth > 0;
    roof.link_s =
        real(work.link_bytes - (reduces ? work.saved_link_bytes : 0)) / link->can.bytes_per_second;
  }
  // A DMA engine has one port.
  const Component& dma = machine.dma();
  roof.memory_s = real(work.bytes()) / (real(dma.count) * dma.can.bytes_per_second);
  roof.slowest_level = &dma;
  if (by_store.empty()) add_store(machine, 0, work, residency, roof);
  for (std::size_t store = 0; store < by_store.size(); ++store) {
    const double elsewhere = real(work.read_bytes - by_store[store].read_bytes);
    add_store(machine, store, by_store[store],
              {residency.old_bytes - elsewhere, residency.kept_bytes}, roof);
  }
  return roof;
}

double min_energy(const Machine& machine, const Work& work, const Precision& precision,
                  const Roof& roof) {
  const auto mac = [&](ArithmeticPath path) {
    return joules_of(unit_on(machine, path),
                     "macs_" + std::string(info(multiplied_as(path.dtype)).name));
  };
  double min_mac = std::min(mac(path_for(machine, precision.matmul_input())),
                            mac(lanes_path(machine, precision.matmul_input())));
  if (backend_of(machine).has_integer_dot(machine, precision.matmul_input(), precision.weights))
    min_mac = std::min(min_mac, mac({true, Dtype::int8}));
  // A depthwise convolution's products are vector functions.
  min_mac = std::min(min_mac, 3 * joules_of(machine.require(Role::vector_unit), "flops"));
  if (const Component* units = machine.units_in_memory()) {
    const Dtype dtype = units->can.vector.computes_in(precision.matmul_input());
    min_mac = std::min(min_mac, joules_of(*units, "macs_" + std::string(info(dtype).name)));
  }
  return real(work.macs - work.skipped_macs) * min_mac + roof.store_energy_j;
}

}  // namespace xsim
