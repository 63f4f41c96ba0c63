#include "sim/sampling/uncached_runner.hpp"

#include <cmath>

#include "sim/chip/traffic.hpp"
#include "sim/sampling/error_model.hpp"
#include "sim/sampling/paced_sampler.hpp"

namespace xsim {
namespace {

constexpr LaunchSampler::Limits rough{0, 0, 4};
constexpr LaunchSampler::Limits thorough{.tolerance = 0.0075,
                                         .last_level = INT32_MAX,
                                         .first_periods = 4,
                                         .max_for_two = 0.5,
                                         .max_for_third = 0.15};

/// In refresh periods: a shorter launch costs no more to run whole than to sample.
constexpr Count short_periods = 16;

}  // namespace

UncachedRunner::UncachedRunner(const Machine& machine, bool is_rough, LaunchMemo& memo)
    : machine_(&machine),
      memo_(&memo),
      is_rough_(is_rough),
      reuse_(memory_period_of(machine)),
      chip_(machine, nullptr) {}

std::optional<Tally> UncachedRunner::sample(const Launch& launch) {
  LaunchMemo::Key key{is_rough_ ? 1 : 0};
  memo_->append(launch, key);
  if (const LaunchMemo::Figures* known = memo_->find(key)) return known->tallies.front();
  const LaunchSampler sampler(*machine_, chip_, launch);
  std::optional<Tally> sampled;
  // A memory without banks cannot stand for one whose units read them.
  if (!is_rough_ && !launch.kernel->works_in_memory())
    sampled = sample_at_pace(*machine_, chip_, launch, sampler.planner());
  if (!sampled) sampled = sampler.sample(is_rough_ ? rough : thorough);
  if (sampled) hold_to_peaks(*machine_, *sampled);
  if (sampled) memo_->add(std::move(key), {{*sampled}, {}});
  return sampled;
}

TimedGroup UncachedRunner::run_whole(const StreamGroup& group) {
  skipped_.reset();
  TimedGroup timed = xsim::run_whole(chip_, group);
  for (TimedLaunch& launch : timed) {
    if (has_sampled_) allow_for(Sampling::surroundings, *machine_, launch.tally);
  }
  return timed;
}

TimedLaunch UncachedRunner::run(const Launch& launch, const LaunchReuse::Identity& identity,
                                const LaunchReuse::Setting& setting) {
  if (const Tally* earlier = reuse_.find(identity, setting)) {
    const bool is_short = earlier->cycles.total() < short_periods * memory_period_of(*machine_);
    if (is_rough_ || !setting.is_one_of_few || !is_short) {
      skipped_.reset();
      if (earlier->cycles.total() < memory_period_of(*machine_)) skipped_ = launch;
      has_sampled_ = true;
      TimedLaunch reused{*earlier, false};
      allow_for(Sampling::surroundings, *machine_, reused.tally);
      return reused;
    }
  }
  const std::optional<Tally> sampled = sample(launch);
  // The memory catches up on its refreshes during a short launch, and the next one gains by that.
  if (!sampled && skipped_) chip_.run(*skipped_);
  skipped_.reset();
  Tally tally = sampled ? *sampled : chip_.run(launch);
  has_sampled_ |= sampled.has_value();
  if (has_sampled_) allow_for(sampled ? Sampling::time : Sampling::surroundings, *machine_, tally);
  reuse_.add(identity, tally);
  return {std::move(tally), true};
}

}  // namespace xsim
