#include "sim/chip/chip.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "components/common/registry.hpp"
#include "components/decoder/address_decoder.hpp"
#include "components/dma/load_queue.hpp"
#include "components/scratchpad/stores.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

bool sends_requests(const Component& component) {
  return component.role() > Role::vector_unit && !component.next.empty();
}

/// The instances of `to` that `instance` of `from` is wired to: the first, and how many.
std::pair<Count, Count> targets_of(const Component& from, Count instance, const Component& to) {
  if (from.role() == Role::interconnect) return {0, to.count};
  return {from.instance_behind(instance, to), 1};
}

std::vector<Route> routes_of(const Machine& machine, const Component& from) {
  std::vector<Route> routes;
  for (const std::size_t back : from.next) {
    const Component& to = machine.components[back];
    Route& route = routes.emplace_back(Route{targets_of(from, 0, to).second, 0, to.can.is_on_chip});
    for (std::size_t store = 0; store < machine.stores.size(); ++store)
      route.stores |= (machine.leads_to(to, machine.store(store)) ? 1U : 0U) << store;
  }
  return routes;
}

bool needs_decoder(const Component& from) {
  return sends_requests(from) && from.next.size() > 1 && !from.can.follows_routes;
}

}  // namespace

std::vector<AddressShare> address_shares(const Machine& machine, const Component& component) {
  std::vector<AddressShare> shares(component.count);
  const auto is_in_front = [&](const Component& other) {
    return sends_requests(other) && machine.sends_to(other, component);
  };
  if (std::ranges::count_if(machine.components, is_in_front) != 1) return shares;
  const Component& front = *std::ranges::find_if(machine.components, is_in_front);
  if (front.role() == Role::interconnect) {
    for (Count i = 0; i < component.count; ++i)
      shares[i] = {{front.can.interleave, component.count, front.can.is_hashed}, i, 1};
  } else if (front.role() == Role::cache) {
    const std::vector<AddressShare> slices = address_shares(machine, front);
    for (Count i = front.count - 1; i >= 0; --i) {
      AddressShare& share = shares[front.instance_behind(i, component)];
      const AddressShare& slice = slices[i];
      if (slice.is_whole()) continue;
      const Count end =
          share.interleave.targets() == 1 ? slice.first + slice.count : share.first + share.count;
      share = {slice.interleave, slice.first, end - slice.first};
    }
  }
  return shares;
}

Chip::Chip(const Machine& machine, std::ostream* dram_log,
           const std::vector<const Component*>& entries, const ChipOverrides& overrides)
    : machine_(&machine),
      context_(overrides.context != nullptr ? overrides.context : &own_context_.emplace()),
      modules_(machine.components.size()) {
  if (dram_log != nullptr) log_.emplace(*dram_log);
  const auto for_each_link = [&](const auto& visit) {
    for (const Component& from : machine.components) {
      for (Count instance = 0; sends_requests(from) && instance < from.count; ++instance) {
        for (const std::size_t back : from.next) {
          const Component& to = machine.components[back];
          const auto [first, count] = targets_of(from, instance, to);
          for (Count target = first; target < first + count; ++target)
            visit(from, instance, to, target);
        }
      }
    }
  };

  std::vector<std::vector<Placement>> places;
  for (const Component& component : machine.components) {
    places.emplace_back();
    const std::vector<Route> routes = routes_of(machine, component);
    for (const AddressShare& share : address_shares(machine, component)) {
      const std::string index =
          component.count > 1 ? fmt::format("[{}]", places.back().size()) : "";
      // A unit counts in the cycles of its core.
      const Clock& clock = component.role() <= Role::vector_unit ? machine.clock : component.clock;
      places.back().push_back(placement(printable(component.name) + index, clock));
      places.back().back().share = share;
      places.back().back().routes = routes;
      if (machine.has_units(component))
        places.back().back().units = machine.units_in_memory()->count / component.count;
    }
  }
  for (const Component* entry : entries) ++places[index_of(*entry)][0].senders;
  for_each_link([&](const Component& from, Count instance, const Component& to, Count target) {
    ++places[index_of(from)][instance].targets;
    ++places[index_of(to)][target].senders;
  });
  // Where each instance takes requests, and where it sends them from.
  std::map<const Placement*, std::pair<MemoryModule*, MemoryModule*>> ends;
  for (const Component& component : machine.components) {
    for (Count instance = 0; instance < component.count; ++instance) {
      const Placement& place = places[index_of(component)][instance];
      ends[&place] = add_instance(component, instance, place, overrides);
    }
  }
  for_each_link([&](const Component& from, Count instance, const Component& to, Count target) {
    ends.at(&places[index_of(from)][instance])
        .second->connect_to(*ends.at(&places[index_of(to)][target]).first);
  });
}

std::pair<MemoryModule*, MemoryModule*> Chip::add_instance(const Component& component,
                                                           Count instance, Placement place,
                                                           const ChipOverrides& overrides) {
  MemoryModule* decoder = nullptr;
  if (needs_decoder(component)) {
    Placement fork = place;
    fork.senders = place.targets = 1;
    decoder = decoders_
                  .emplace_back(std::make_unique<AddressDecoder>(
                      sc_core::sc_gen_unique_name("decoder"), fork))
                  .get();
  }
  std::unique_ptr<Module> built =
      overrides.substitute ? overrides.substitute(component, place) : nullptr;
  if (!built) built = module_for(component, instance, place);
  auto* own = dynamic_cast<MemoryModule*>(built.get());
  modules_[index_of(component)].push_back(std::move(built));
  if (decoder == nullptr) return {own, own};
  own->connect_to(*decoder);
  return {own, decoder};
}

/// No config names a load queue, a store or an accumulator memory as its type, so these are not
/// registered.
std::unique_ptr<Module> Chip::module_for(const Component& component, Count instance,
                                         const Placement& place) const {
  if (component.role() == Role::load_queue)
    return std::make_unique<LoadQueue>(sc_core::sc_gen_unique_name("module"), place,
                                       component.can.request_bytes,
                                       component.can.requests_in_flight());
  const bool holds_sums = component.role() == Role::accumulators;
  if (!component.can.is_on_chip && !holds_sums)
    return make_module(*component.type, place, component.config);
  const auto& config = std::any_cast<const ScratchpadConfig&>(component.config);
  if (holds_sums)
    return std::make_unique<AccumulatorMemory>(sc_core::sc_gen_unique_name("module"), place,
                                               config);
  if (&component != machine_->core_store())
    return std::make_unique<SharedScratchpad>(sc_core::sc_gen_unique_name("module"), place, config);
  return std::make_unique<CoreStore>(sc_core::sc_gen_unique_name("module"), place, config,
                                     *module<DmaEngine>(machine_->dma(), instance).banks());
}

/// Destroys modules newest first, since SystemC searches its process list from the newest.
Chip::~Chip() {
  for (; !modules_.empty(); modules_.pop_back()) {
    while (!modules_.back().empty()) modules_.back().pop_back();
  }
}

Placement Chip::placement(std::string label, const Clock& clock) {
  return {.context = context_,
          .label = std::move(label),
          .clock = clock,
          .command_log = log_ ? &*log_ : nullptr};
}

std::vector<std::vector<Count>> Chip::counters(Time until) {
  std::vector<std::vector<Count>> sums;
  sums.reserve(modules_.size());
  for (const auto& instances : modules_) {
    std::vector<Count>& sum = sums.emplace_back(instances.front()->counters().size());
    for (const auto& instance : instances) {
      instance->settle(until);
      std::ranges::transform(sum, instance->counters(), sum.begin(), checked_add);
    }
  }
  return sums;
}

Count Chip::counter(const Component& component, std::size_t index) const {
  Count sum = 0;
  for (const auto& instance : modules_[index_of(component)]) sum += instance->counters()[index];
  return sum;
}

std::vector<Count> Chip::dirty_bytes() const {
  std::vector<Count> sums(modules_.size());
  for (const Component* cache : machine_->caches()) {
    Count& sum = sums[index_of(*cache)];
    for (const auto& instance : modules_[index_of(*cache)])
      sum += dynamic_cast<const MemoryModule&>(*instance).dirty_bytes();
  }
  return sums;
}

Time Chip::busy_until() const {
  Time latest{0};
  for (const auto& instances : modules_) {
    for (const auto& instance : instances) latest = std::max(latest, instance->busy_until());
  }
  return latest;
}

void Chip::flush_log() {
  if (log_) log_->flush();
}

void Chip::report_stuck(const Location& where, std::vector<std::string> lines) const {
  for (const auto& instances : modules_) {
    for (const auto& instance : instances) instance->explain_waits(lines);
  }
  constexpr std::size_t max_lines = 20;
  if (lines.size() > max_lines) {
    lines[max_lines - 1] = fmt::format("and {} more", lines.size() - max_lines + 1);
    lines.resize(max_lines);
  }
  throw InputError(where, fmt::format("the simulation is stuck:\n  {}", fmt::join(lines, "\n  ")));
}

}  // namespace xsim
