#include "sim/sampling/group_counters.hpp"

#include <numeric>

#include "sim/sampling/functional_profile.hpp"
#include "sim/sampling/profile.hpp"

namespace xsim {
namespace {

/// What one launch asks of the components.
struct Claim {
  FunctionalProfile profile;

  [[nodiscard]] double on(const Machine& machine, const Component& component,
                          std::size_t counter) const {
    const Growth growth = component.type->counters[counter].growth;
    if (growth == Growth::work) {
      const std::vector<double>& counted =
          profile.unit_counters.at(kind_of_unit(machine, component));
      return counted.empty() ? 0 : counted[counter];
    }
    const auto store = std::ranges::find(machine.stores, machine.index_of(component));
    return (store != machine.stores.end() ? profile.whole_by_store[store - machine.stores.begin()]
                                          : profile.whole)
        .amount(growth);
  }
};

/// Caches spare the memory what a launch reads again, so there it claims each byte once.
Claim claim_of(const KernelRunner& runner, const Launch& launch, double cycles) {
  const Machine& machine = runner.machine();
  Claim claim{functional_profile(runner, launch)};
  if (machine.caches().empty()) return claim;
  Demand distinct;
  for (const TensorUse& region : Profile(launch).regions)
    (region.is_written ? distinct.write_bytes : distinct.read_bytes) += region.bytes;
  const double at_peak = cycles * machine.peak_bandwidth() / machine.clock.hertz();
  Demand& of_memory = claim.profile.whole_by_store.front();
  for (const auto bytes : {&Demand::read_bytes, &Demand::write_bytes})
    of_memory.*bytes = std::min({of_memory.*bytes, distinct.*bytes, at_peak});
  return claim;
}

/// The parts add up to `whole`.
std::vector<Count> share_out(Count whole, const std::vector<double>& weights) {
  const double all = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<Count> parts;
  double so_far = 0;
  Count given = 0;
  for (const double weight : weights) {
    so_far += weight;
    const Count until = so_far == all ? whole : rounded(real(whole) * so_far / all);
    parts.push_back(until - std::exchange(given, until));
  }
  return parts;
}

}  // namespace

TimedGroup run_whole(KernelRunner& runner, const StreamGroup& group) {
  const Machine& machine = runner.machine();
  GroupRun run = run_together(runner, group);
  std::vector<Claim> claims;
  std::vector<double> cycles;
  for (const StreamGroup::Member& member : group.members()) {
    cycles.push_back(real(run.members[claims.size()].tally.cycles.total()));
    claims.push_back(claim_of(runner, member.launch, cycles.back()));
  }
  for (const Component& component : machine.components) {
    const std::size_t index = machine.index_of(component);
    for (std::size_t counter = 0; counter < run.counters[index].size(); ++counter) {
      if (component.type->counters[counter].growth == Growth::cause) continue;
      std::vector<double> weights;
      weights.reserve(claims.size());
      for (const Claim& claim : claims) weights.push_back(claim.on(machine, component, counter));
      const std::vector<Count> parts =
          share_out(run.counters[index][counter], std::ranges::max(weights) > 0 ? weights : cycles);
      for (std::size_t i = 0; i < parts.size(); ++i)
        run.members[i].tally.counters[index][counter] = parts[i];
    }
  }
  TimedGroup timed;
  Cycles sum = 0;
  for (MemberRun& member : run.members) {
    sum += member.tally.cycles.total();
    timed.push_back({std::move(member.tally)});
  }
  timed.back().tally.hidden_cycles = sum - run.cycles;
  return timed;
}

}  // namespace xsim
