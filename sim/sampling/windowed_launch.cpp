#include "sim/sampling/windowed_launch.hpp"

#include <algorithm>

#include "sim/sampling/loop_sampling.hpp"
#include "sim/sampling/traits.hpp"

namespace xsim {
namespace {

constexpr double windows_per_budget = 6;
/// A window retires at least this many commands for each running block.
constexpr double min_window_commands = 8;
/// A core that works from its caches runs far ahead, and a window must outlast what it has begun.
constexpr double min_window_commands_from_caches = 16;
/// A skip is at most this many times the time so far, in which caches fill and blocks drift apart.
constexpr double max_skip_growth = 2;
/// A CPU's cores go through a kernel's phases together, so a window misses most statements. While
/// the budget lasts, a skip uses only costs measured after 1 / `max_cost_age` of the time so far.
constexpr double max_cost_age = 2;
/// A skip that is shorter than this share of a window gains too little.
constexpr double min_skip_share = 0.5;
/// A skip has up to `max_skip_parts` parts. It ends after a part whose memory load is
/// `novel_distance` from every window's, unless the budget is spent.
constexpr double max_skip_parts = 12;
constexpr double novel_distance = 0.2;
/// A launch gets one budget if its windows differ from their prediction by this share.
constexpr double usual_surprise = 0.02;
/// Below this share of its peak, the main memory hardly holds the cores up.
constexpr double slight_load = 0.5;
/// Costs have settled once this many windows in a row were this near their prediction.
constexpr Count min_calm_windows = 3;
constexpr double max_calm_surprise = 0.1;

}  // namespace

WindowedLaunch::WindowedLaunch(const Machine& machine, const SliceSample& slices,
                               const Launch& launch, const Profile& profile,
                               const EffortBudget& budget, SkippedWork& skipped,
                               CacheWarmer& warmer)
    : BlockStreams(machine, launch, skipped),
      skipped_(skipped),
      warmer_(warmer),
      profile_(profile),
      budget_(budget),
      cost_(budget.detailed_cost(kept_volume(launch, profile, *launch.thinning), profile)),
      period_(memory_period_of(machine)),
      is_in_phases_(sampling_traits(machine).has_phases && !budget.is_rough()),
      peak_bytes_per_cycle_(machine.peak_bandwidth() / machine.clock.hertz() / slices.weight()),
      steps_before_(warmer.chip().steps()),
      flow_before_(warmer.simulated_memory_flow()) {}

CommandSource::Block WindowedLaunch::start(std::size_t index, Cycles cycle) {
  if (began_at_ < 0) {
    began_at_ = window_began_at_ = cycle;
    next_look_ = cycle + period_;
  }
  return BlockStreams::start(index, cycle);
}

void WindowedLaunch::finished(std::size_t index, const Command& command, Cycles cycle) {
  if (cycle >= next_look_) end_period(cycle);
  BlockStreams::finished(index, command, cycle);
}

MemoryLoad WindowedLaunch::load_of(const Flow& before, const Flow& after, double bytes,
                                   double cycles) const {
  return {share(after.reads - before.reads, bytes), share(after.writes - before.writes, bytes),
          share(slight_load * peak_bytes_per_cycle_ * cycles, bytes)};
}

void WindowedLaunch::end_window(Cycles cycle) {
  const Flow flow = warmer_.simulated_memory_flow();
  const double surprise =
      close_window(load_of(flow_before_, flow, simulated().bytes() - simulated_before_.bytes(),
                           real(cycle - window_began_at_)));
  calm_windows_ = surprise < max_calm_surprise ? calm_windows_ + 1 : 0;
  if (skipped_cycles_ > 0) {
    surprise_ += surprise;
    ++checks_;
  }
  flow_before_ = flow;
  simulated_before_ = simulated();
  spent_before_ = spent();
  window_began_at_ = cycle;
  window_ends_.push_back(real(cycle - began_at_) + skipped_cycles_);
}

/// Lines that miss one by one take far more events than their bytes suggest.
double WindowedLaunch::spent() const {
  return std::max(budget_.detailed_cost(simulated(), profile_),
                  EffortBudget::cost_of_steps(warmer_.chip().steps() - steps_before_));
}

/// A steady launch needs few windows, and one whose costs keep changing needs many.
double WindowedLaunch::allowance() const {
  const double mean = (surprise_ + usual_surprise) / real(checks_ + 1);
  return std::min(mean / usual_surprise * budget_.for_detail(), budget_.max_for_detail());
}

/// On a chip so large that two windows use up the budget, no later one would mend a wrong skip. Its
/// hundreds of blocks start in step, and their costs keep falling while they drift apart.
void WindowedLaunch::check_settling() {
  if (window_ends_.size() == 2)
    must_settle_ = !is_in_phases_ && !budget_.is_rough() && budget_.is_overdrawn(spent());
  must_settle_ = must_settle_ && calm_windows_ < min_calm_windows && spent() < cost_ / 2;
}

void WindowedLaunch::end_period(Cycles cycle) {
  next_look_ += round_up(cycle + 1 - next_look_, period_);
  const double commands = simulated().commands - simulated_before_.commands;
  const double spent = this->spent();
  const double window_cost = spent - spent_before_;
  // The opening only fills the queues, and shows what first iterations cost.
  const bool is_opening = window_ends_.empty();
  const double length = is_opening ? 0.5 : 1;
  const double min_commands = is_in_phases_ ? min_window_commands_from_caches : min_window_commands;
  if (commands < length * min_commands * real(running()) ||
      window_cost < length * budget_.for_detail() / windows_per_budget)
    return;
  const double cycles = real(cycle - window_began_at_);
  end_window(cycle);
  if (is_opening) return;
  check_settling();
  if (must_settle_) return;
  const double expected = budget_.detailed_cost(simulated(), profile_);
  const double done = expected + budget_.detailed_cost(passed(), profile_);
  // The profile may have missed work.
  const double cost_left = std::max(cost_ - done, done / windows_per_budget) * spent / expected;
  const double windows_skipped = cost_left / std::max(allowance() - spent, window_cost) - 1;
  if (windows_skipped < min_skip_share) return;
  skip_for(std::min(windows_skipped * cycles, max_skip_growth * window_ends_.back()), cycles);
}

void WindowedLaunch::skip_for(double span, double window_cycles) {
  const double parts = std::clamp(std::floor(span / window_cycles), 1.0, max_skip_parts);
  const bool has_budget = spent() < budget_.max_for_detail();
  const double oldest = is_in_phases_ && has_budget ? window_ends_.back() / max_cost_age : 0;
  const auto oldest_window = static_cast<std::size_t>(
      std::ranges::lower_bound(window_ends_, oldest) - window_ends_.begin());
  warmer_.forget_tiles();
  leave_loads_under_way(warmer_);
  for (Count part = 0; real(part) < parts; ++part) {
    const Flow before = skipped_.warmed_flow();
    const double bytes = passed().bytes();
    const double cycles = skip(span / parts, oldest_window);
    skipped_cycles_ += cycles;
    const double distance = close_skip(
        cycles, load_of(before, skipped_.warmed_flow(), passed().bytes() - bytes, cycles));
    if (was_stopped() || (has_budget && distance > novel_distance)) return;
  }
}

}  // namespace xsim
