#include "sim/sampling/group_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "sim/chip/traffic.hpp"
#include "sim/sampling/error_model.hpp"
#include "sim/sampling/launch_sampler.hpp"
#include "sim/sampling/sampled_crossbar.hpp"

namespace xsim {
namespace {

/// A copy's length, in periods of the memory's refresh. Caches cost more to simulate.
constexpr double uncached_periods = 16;
constexpr double cached_periods = 4;
/// Without caches a copy also moves at least this much. Launches side by side drift against each
/// other, and need more than a chain does.
constexpr double min_chain_bytes = 128 * MiB;
constexpr double min_fork_bytes = 512 * MiB;
/// Even then a copy may be far off, so such a group runs whole if it moves less than this.
constexpr double max_whole_fork_bytes = 4096.0 * MiB;
/// A copy that keeps more of its group is not worth running twice. Behind caches a chain is never
/// run whole in its place, so a longer copy still gains.
constexpr double max_copy_share = 0.35;
constexpr double max_cached_chain_share = 0.7;
/// Launches that cannot shrink as the others do would meet them for too long. Copies grow until
/// that excess is this share of them.
constexpr double max_excess = 0.05;
constexpr double group_growth = 1.5;
/// A short group is simulated until its runs add up to this many periods.
constexpr Count enough_periods = 24;
constexpr std::size_t max_whole_runs = 16;

/// Loops keep whole iterations, so several requests are tried for the one that keeps `wanted`.
LaunchSample sample_near(const KernelRunner& counter, const Launch& launch,
                         const SamplePlanner& planner, double wanted) {
  constexpr int tries = 4;
  const double target = wanted * planner.min_cycles(planner.estimate());
  if (target == 0) return planner.plan_share(1, 0);
  LaunchSample best;
  double min_gap = HUGE_VAL;
  double asked = wanted;
  for (int i = 0; i < tries; ++i) {
    LaunchSample sample = planner.plan_share(asked, 0);
    const double kept =
        planner.min_cycles(functional_profile(counter, with_sampling(launch, sample)).kept);
    asked *= share(target, kept);
    if (std::abs(kept - target) >= min_gap) continue;
    min_gap = std::abs(kept - target);
    best = std::move(sample);
  }
  return best;
}

/// `tally` is of a launch that ran alone. Scales its time by the `slowdown` that its sampled `copy`
/// had in the group. Returns its cycles without the launch overhead.
Cycles slow_down(const Machine& machine, const MemberRun& copy, double slowdown, Tally& tally) {
  const Cycles launching = copy.tally.cycles[Cause::launch];
  const Cycles alone = tally.cycles.total() - launching;
  const Cycles work =
      std::max(rounded(real(alone) * slowdown), own_cycles(tally.cycles) - launching);
  const Cycles longer = work - alone + copy.prefetch_cycles;
  const bool waits_for_units =
      copy.tally.cycles[Cause::other_unit] > copy.tally.cycles[Cause::memory];
  if (longer > 0)
    tally.add_waits(machine, waits_for_units ? Cause::other_unit : Cause::memory, longer);
  if (longer < 0) tally.remove_waits(machine, -longer);
  hold_to_peaks(machine, tally);
  tally.simulated_cycles =
      std::min(tally.simulated_cycles, tally.cycles.total() - tally.host_cycles);
  return work;
}

/// The group's cycles if its launches work for `work`, and begin on the same events as their
/// copies.
Cycles span_of(const StreamGroup& group, const GroupRun& copies, std::span<const Cycles> work) {
  std::vector<std::size_t> order(work.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return copies.members[i].began_at; });
  std::vector<Cycles> begins(work.size());
  Cycles end = 0;
  for (const std::size_t i : order) {
    const MemberRun& copy = copies.members[i];
    const Cycles launching = begins[i] = copy.tally.cycles[Cause::launch];
    for (const std::size_t earlier : group.members()[i].after) {
      const Cycles wait = group.members()[i].prefetches ? std::max(work[earlier], launching)
                                                        : work[earlier] + launching;
      begins[i] = std::max(begins[i], begins[earlier] + wait);
    }
    if (copy.let_in_by) {
      const auto [other, part] = *copy.let_in_by;
      begins[i] = std::max(begins[i], begins[other] + rounded(part * real(work[other])));
    }
    end = std::max(end, begins[i] + work[i]);
  }
  return end;
}

}  // namespace

GroupSampler::Known& GroupSampler::known(const StreamGroup& group) {
  Identity identity{{nullptr, {group.held_bytes(), group.max_blocks()}}};
  for (const auto& [launch, after, prefetches] : group.members()) {
    std::vector<Count>& key = identity.emplace_back(launch.kernel, launch.arguments).second;
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (!launch.kernel->parameters[i].is_size) key[i] = static_cast<Count>(store_at(key[i]));
    }
    key.push_back(prefetches ? 1 : 0);
    key.insert(key.end(), after.begin(), after.end());
  }
  const auto [entry, is_new] = known_.try_emplace(std::move(identity));
  if (is_new) entry->second.samples = plan_samples(group);
  return entry->second;
}

std::vector<LaunchSample> GroupSampler::plan_samples(const StreamGroup& group) const {
  const KernelRunner counter(*machine_, nullptr);
  std::vector<SamplePlanner> planners;
  double whole = 0;
  double traffic = 0;
  for (const StreamGroup::Member& member : group.members()) {
    const SamplePlanner& planner =
        planners.emplace_back(LaunchSampler(*machine_, counter, member.launch).planner());
    whole += planner.min_cycles(planner.estimate());
    traffic += planner.estimate().traffic();
  }
  const bool has_caches = !machine_->caches().empty();
  if (whole == 0) return {};
  if (!has_caches && group.has_several_streams() && traffic < max_whole_fork_bytes) return {};
  const double max_share =
      has_caches && !group.has_several_streams() ? max_cached_chain_share : max_copy_share;
  double wanted = share(
      (has_caches ? cached_periods : uncached_periods) * real(memory_period_of(*machine_)), whole);
  if (!has_caches)
    wanted = std::max(
        wanted, share(group.has_several_streams() ? min_fork_bytes : min_chain_bytes, traffic));
  while (wanted < max_share) {
    std::vector<LaunchSample> samples;
    double kept = 0;
    double excess = 0;
    for (const SamplePlanner& planner : planners) {
      const Launch& launch = group.members()[samples.size()].launch;
      LaunchSample& sample = samples.emplace_back(sample_near(counter, launch, planner, wanted));
      const FunctionalProfile profile = functional_profile(counter, with_sampling(launch, sample));
      if (!profile.clusters_agree) sample = planner.plan_share(1, 1);
      const double own = planner.min_cycles(profile.clusters_agree ? profile.kept : profile.whole);
      kept += own;
      excess += std::abs(own - wanted * planner.min_cycles(planner.estimate()));
    }
    if (kept > max_share * whole) break;
    if (!group.has_several_streams() || excess <= max_excess * kept) return samples;
    wanted *= group_growth;
  }
  return {};
}

bool GroupSampler::is_short(const StreamGroup& group) {
  return machine_->caches().empty() && !has_shorter_copies(group);
}

TimedGroup GroupSampler::run_short(const StreamGroup& group,
                                   const std::function<TimedGroup()>& run) {
  Known& alike = known(group);
  std::vector<TimedGroup>& runs = alike.whole_runs;
  Cycles simulated = 0;
  for (const TimedGroup& earlier : runs) {
    for (const TimedLaunch& launch : earlier) simulated += launch.tally.simulated_cycles;
  }
  if (runs.size() < max_whole_runs && simulated < enough_periods * memory_period_of(*machine_))
    return runs.emplace_back(run());
  TimedGroup reused = runs[alike.reuses++ % runs.size()];
  for (TimedLaunch& launch : reused) {
    launch.was_simulated = false;
    allow_for(Sampling::surroundings, *machine_, launch.tally);
  }
  return reused;
}

void GroupSampler::measure(StreamGroup copy, Known& known) const {
  for (std::size_t i = 0; i < known.samples.size(); ++i)
    copy.members()[i].launch.thinning = &known.samples[i];
  const bool is_to_scale = copy.has_several_streams();
  const SliceSample slices(*machine_);
  const Machine machine = sampled_part(*machine_, slices);
  const auto run_copy = [&] {
    KernelRunner chip(machine, nullptr, sampled_crossbar(*machine_, slices));
    return run_together(chip, copy);
  };
  known.together = run_copy();
  for (std::size_t i = 0; StreamGroup::Member & member : copy.members()) {
    member = {std::move(member.launch), i > 0 ? std::vector{i - 1} : std::vector<std::size_t>()};
    ++i;
  }
  // Weights suit what happens once, at a launch's ends. Where long launches run side by side, the
  // copies are a model to scale, in which each cycle counts the same.
  const auto length = [&](const MemberRun& run) {
    return is_to_scale ? real(run.tally.simulated_cycles - run.prefetch_cycles) : run.work_cycles;
  };
  for (const MemberRun& apart : run_copy().members) {
    const double together = length(known.together.members[known.slowdowns.size()]);
    known.slowdowns.push_back(length(apart) > 0 ? together / length(apart) : 1);
  }
}

TimedGroup GroupSampler::run_long(const StreamGroup& group, std::vector<TimedLaunch> alone) {
  Known& alike = known(group);
  if (alike.slowdowns.empty()) measure(group, alike);
  TimedGroup timed = std::move(alone);
  std::vector<Cycles> work;
  for (TimedLaunch& launch : timed) {
    const MemberRun& copy = alike.together.members[work.size()];
    const double slowdown = alike.slowdowns[work.size()];
    work.push_back(slow_down(*machine_, copy, slowdown, launch.tally));
    allow_for_neighbours(*machine_, slowdown, launch.tally);
  }
  Tally all;
  for (const TimedLaunch& launch : timed) all.add(launch.tally);
  const Cycles sum = all.cycles.total();
  all.remove_waits(*machine_, std::max<Cycles>(0, sum - span_of(group, alike.together, work)));
  hold_to_peaks(*machine_, all);
  timed.back().tally.hidden_cycles = std::max<Cycles>(0, sum - all.cycles.total());
  return timed;
}

}  // namespace xsim
