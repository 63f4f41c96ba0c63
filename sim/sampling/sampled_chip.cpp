#include "sim/sampling/sampled_chip.hpp"

#include <algorithm>

#include "sim/chip/traffic.hpp"
#include "sim/sampling/error_model.hpp"
#include "sim/sampling/functional_profile.hpp"
#include "sim/sampling/group_counters.hpp"
#include "sim/sampling/loop_sampling.hpp"
#include "sim/sampling/sampled_crossbar.hpp"
#include "sim/sampling/sensitivity.hpp"
#include "sim/sampling/windowed_launch.hpp"

namespace xsim {
namespace {

/// The kept iterations should replace all that the caches hold this often: before those with a
/// weight, in them, and after them.
constexpr double min_cache_turnovers = 3;
/// With fewer turnovers than this, `age_caches` runs first.
constexpr double max_aged_turnovers = 1.5;
/// To reach those turnovers, warming may cost this many budgets.
constexpr double max_overrun = 3;
/// To keep all iterations it may cost more, since omitted ones evict nothing.
constexpr double max_overrun_for_all = 4.25;
/// A launch with at most this many commands per place runs whole: the first windows and the drain
/// take two thirds of them, and a skip's jitter would decide which cores get the last blocks.
constexpr double min_commands_per_place = 48;
/// A launch that touches less than this share of the caches is sure to hit on its cached inputs.
constexpr double min_uncertain_share = 0.5;

Machine prepared(Machine machine, bool is_rough) {
  // Fetched commands cannot be skipped, and the buffers rarely allow more than this many in flight.
  constexpr Count rough_command_window = 12;
  if (is_rough) machine.command_window = std::min(machine.command_window, rough_command_window);
  return machine;
}

}  // namespace

SampledChip::SampledChip(const Machine& machine, const SliceSample& slices,
                         const EffortBudget& budget)
    : machine_(prepared(machine, budget.is_rough())),
      part_(slices.is_whole() ? std::nullopt : std::optional(sampled_part(machine_, slices))),
      slices_(slices),
      budget_(budget),
      runner_(built(), nullptr, sampled_crossbar(machine_, slices)),
      warmer_(built(), runner_.chip(), slices) {}

std::vector<Count> SampledChip::dirty_bytes() const {
  std::vector<Count> bytes = runner_.chip().dirty_bytes();
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = scaled(bytes[i], machine_.components[i].count, built().components[i].count);
  return bytes;
}

double SampledChip::share_to_fill_caches(const Profile& profile) const {
  return min_cache_turnovers * real(machine_.cache_capacity()) / std::max(1.0, profile.footprint);
}

double SampledChip::warmed_share(const Profile& profile, double budget) const {
  const double affordable = budget / budget_.functional_cost(profile);
  if (budget_.is_rough()) return affordable;
  return max_overrun_for_all * affordable >= 1
             ? 1
             : std::clamp(share_to_fill_caches(profile), affordable, max_overrun * affordable);
}

LaunchSample SampledChip::loops_within(const Launch& launch, const Profile& profile,
                                       double share) const {
  const Count places = places_for(machine_, launch);
  const auto keeping = [&](double kept) {
    return sample_loops(launch, profile, kept, places, machine_.command_window, budget_.is_rough());
  };
  LaunchSample sampling = keeping(share);
  const bool has_partners = launch.kernel->cluster > 1 || launch.kernel->uses_link();
  if (has_partners && !functional_profile(runner_, with_sampling(launch, sampling)).clusters_agree)
    return keeping(1);
  return sampling;
}

Tally SampledChip::run(const Launch& launch, const Profile& profile, Mask held,
                       bool must_be_whole) {
  const bool is_shallow =
      !budget_.is_rough() &&
      profile.whole.commands <=
          min_commands_per_place * real(std::min(places_for(machine_, launch), launch.blocks()));
  const bool is_whole = must_be_whole || is_shallow || budget_.runs_whole(profile) ||
                        (budget_.can_afford(profile) && has_sensitive_time(machine_, launch));
  const bool follows_sample = has_sampled_;
  Tally tally = is_whole ? run_whole(launch) : run_in_windows(launch, profile, held);
  if (has_sampled_) allow_for(Sampling::surroundings, machine_, tally);
  if (!slices_.is_whole()) allow_for(Sampling::slices, machine_, tally);
  if (tally.margin_cycles > 0) allow_for_last_wave(share_at_stake(machine_, launch), tally);
  if (follows_sample && profile.footprint > min_uncertain_share * real(machine_.cache_capacity())) {
    double bytes = 0;
    for_each_bit(held, [&](int region) { bytes += profile.regions[region].bytes; });
    allow_for_contents(machine_, bytes, tally);
  }
  if (tally.margin_cycles > 0) hold_to_peaks(machine_, tally);
  return tally;
}

std::vector<Tally> SampledChip::run(const StreamGroup& group) {
  std::vector<Tally> tallies;
  for (TimedLaunch& member : xsim::run_whole(runner_, group)) {
    Tally& tally = tallies.emplace_back(std::move(member.tally));
    scale_slices(machine_, slices_, tally);
    if (has_sampled_) allow_for(Sampling::surroundings, machine_, tally);
    if (!slices_.is_whole()) allow_for(Sampling::slices, machine_, tally);
  }
  return tallies;
}

Tally SampledChip::run_whole(const Launch& launch) {
  Tally tally = runner_.run(launch);
  scale_slices(machine_, slices_, tally);
  return tally;
}

/// A launch that would push everything out of the caches may keep too few iterations for that, and
/// their weights would multiply the write-backs of what was there before. So the caches are first
/// filled with lines that stand for those left out, as dirty as the launch makes them. Returns the
/// bytes that this writes back, less those that it leaves dirty.
double SampledChip::age_caches(const Launch& kept, const Profile& profile, Mask held) {
  const double capacity = real(machine_.cache_capacity());
  const double kept_share =
      share(kept_volume(kept, profile, *kept.thinning).bytes(), profile.whole.bytes());
  if (budget_.is_rough() || (1 - kept_share) * profile.footprint < capacity ||
      kept_share * profile.footprint >= max_aged_turnovers * capacity)
    return 0;
  double written = 0;
  double bytes = capacity;
  std::vector<Extent> inputs;
  for (const TensorUse& region : profile.regions) written += region.is_written ? region.bytes : 0;
  for_each_bit(held, [&](int index) {
    const TensorUse& region = profile.regions[index];
    inputs.push_back({region.start(kept), rounded(region.bytes)});
    bytes -= region.bytes;
  });
  return warmer_.fill(rounded(std::max(0.0, bytes)), written / profile.footprint, inputs);
}

Tally SampledChip::run_in_windows(const Launch& launch, const Profile& profile, Mask held) {
  has_sampled_ = true;
  const LaunchSample sampling = loops_within(
      launch, profile,
      budget_.is_rough() ? budget_.for_detail() / budget_.detailed_cost(profile.whole, profile)
                         : warmed_share(profile, budget_.for_warming()));
  const Launch kept = with_sampling(launch, sampling);
  // Otherwise the few kept iterations would miss on scratch data that omitted ones wrote.
  if (budget_.is_rough() && std::ranges::count(profile.is_scratch, true) > 0)
    pass_transfers(kept, profile.is_scratch);
  SkippedWork skipped(machine_, launch, runner_.cores_for(launch).front()->units(), warmer_);
  skipped.add_write_backs(age_caches(kept, profile, held));
  WindowedLaunch source(machine_, slices_, kept, profile, budget_, skipped, warmer_);
  Tally tally = runner_.run(launch, source, [&](std::vector<UnitLedger>& ledgers, Cycles cycles) {
    source.end(runner_.now());
    skipped.stretch(ledgers, cycles, source.left_out());
  });
  scale_slices(machine_, slices_, tally);
  skipped.add_counters(tally, slices_);
  const bool keeps_all =
      sampling.grid.keep >= 1 &&
      std::ranges::all_of(sampling.loops, [](const LoopSample& loop) { return loop.keep >= 1; });
  allow_for(keeps_all && warmer_.is_complete() ? Sampling::time : Sampling::loops, machine_, tally);
  allow_for_surprise(source.mean_surprise(), tally);
  return tally;
}

void SampledChip::warm(const Launch& launch, const Profile& profile, Mask held) {
  has_sampled_ = true;
  if (!warmer_.is_complete()) {
    run(launch, profile, held);
    return;
  }
  const LaunchSample sampling = loops_within(
      launch, profile,
      std::min(share_to_fill_caches(profile), warmed_share(profile, budget_.for_warming() / 2)));
  const Launch kept = with_sampling(launch, sampling);
  age_caches(kept, profile, held);
  pass_transfers(kept, std::vector(profile.statements.size(), true));
}

/// The places go round robin, one transfer each.
void SampledChip::pass_transfers(Launch kept, const std::vector<bool>& sites) {
  const LaunchSample& sampling = *kept.thinning;
  kept.transfers_only = true;
  const std::vector<std::size_t> cores = cores_able_to_run(machine_, kept);
  Blocks unstarted(kept.blocks(), &sampling);
  std::vector<std::pair<Cursor, std::size_t>> places;
  for (; !unstarted.is_over() && std::ssize(places) < sampling.wave; unstarted.advance()) {
    const std::size_t core = cores[places.size() % cores.size()];
    places.emplace_back(Cursor(), core).first.start(kept, unstarted.block());
  }
  std::vector<Count> counters(warmer_.counters());
  Command command;
  warmer_.forget_tiles();
  for (bool has_any = true; std::exchange(has_any, false);) {
    for (auto& [cursor, core] : places) {
      if (cursor.next(command)) {
        if (command.is_transfer() && sites[command.site]) warmer_.pass(command, core, counters);
        has_any = true;
      } else if (!unstarted.is_over()) {
        cursor.start(kept, unstarted.block());
        unstarted.advance();
        has_any = true;
      }
    }
  }
}

}  // namespace xsim
