#include "sim/sampling/paced_machine.hpp"

#include <algorithm>
#include <cmath>

#include "components/ideal_memory/ideal_memory.hpp"
#include "components/interconnect/interconnect_config.hpp"
#include "components/scratchpad/scratchpad.hpp"

namespace xsim {
namespace {

/// With fewer requests, their latency would idle the memory, or a transfer's would not overlap.
constexpr Count min_in_flight = 4;
constexpr double min_per_command = 4;
/// Merged requests add latency, which a bandwidth above the peak may compensate for.
constexpr double min_slowness = 0.9;
constexpr double max_slowness = 4;

}  // namespace

PacedMachine::PacedMachine(const Machine& real_machine, const Demand& demand)
    : machine_(real_machine) {
  const auto& dma =
      std::any_cast<const ScratchpadConfig&>(real_machine.require(Role::scratchpad).config);
  const double per_command = share(demand.traffic() + demand.copied_bytes, demand.commands);
  const auto can_join = [&](Count requests) {
    return dma.requests_in_flight % requests == 0 &&
           dma.requests_in_flight >= requests * min_in_flight &&
           real(requests * dma.request_size) * min_per_command <= per_command;
  };
  Count joined = 1;
  while (can_join(2 * joined)) joined *= 2;
  for (Component& component : machine_.components) {
    if (auto* scratchpad = std::any_cast<ScratchpadConfig>(&component.config)) {
      scratchpad->request_size *= joined;
      scratchpad->requests_in_flight /= joined;
    } else if (auto* interconnect = std::any_cast<InterconnectConfig>(&component.config)) {
      interconnect->interleave *= joined;
    } else if (&component == &machine_.main_memory()) {
      component.type = find_component_type("ideal_memory");
    }
  }
}

const Machine& PacedMachine::set_slowness(double slowness) {
  Component& memory = machine_.components[machine_.stores.front()];
  memory.config = IdealMemoryConfig{memory.can.bytes_per_second / slowness,
                                    {memory.clock.cycle_at(memory.can.latency)},
                                    memory.can.capacity};
  return machine_;
}

/// The time is nearly linear in the slowness, so a few secants find it.
std::optional<double> PacedMachine::slowness_for(const Launch& copy, Cycles cycles,
                                                 double near_enough) {
  constexpr int max_steps = 5;
  constexpr double too_far = 0.004;
  struct Try {
    double slowness;
    double excess;
  };
  const auto attempt = [&](double slowness) {
    const Tally run = KernelRunner(set_slowness(slowness), nullptr).run(copy);
    return Try{slowness, real(run.host_cycles + run.simulated_cycles) / real(cycles) - 1};
  };
  Try before = attempt(1.1);
  if (std::abs(before.excess) <= near_enough) return before.slowness;
  Try last = attempt(1);
  for (int step = 0; step < max_steps && std::abs(last.excess) > near_enough; ++step) {
    const double slope = (last.excess - before.excess) / (last.slowness - before.slowness);
    const double next = std::clamp(slope > 0 ? last.slowness - last.excess / slope
                                             : last.slowness * (last.excess < 0 ? 1.5 : 1),
                                   min_slowness, max_slowness);
    if (next == last.slowness) break;
    before = std::exchange(last, attempt(next));
  }
  return std::abs(last.excess) < too_far ? std::optional(last.slowness) : std::nullopt;
}

}  // namespace xsim
