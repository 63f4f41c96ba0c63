#include "sim/sampling/launch_reuse.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// A kernel's runs add up to at least this many periods, unless there are `enough_for_spread`.
constexpr double min_periods = 16;
constexpr double enough_for_spread = 64;
/// Runs of `long_periods` or more depend less on the refresh phase, and need a smaller total.
constexpr double long_periods = 2;
constexpr double min_long_periods = 8;
/// A launch this short is accurate only to one refresh. If it is also under `minor_share` of the
/// run, a few runs suffice.
constexpr double minor_periods = 0.5;
constexpr double minor_share = 0.005;
constexpr Count enough_if_minor = 8;
/// Runs are added until their mean has this relative standard error, or they total `max_periods`.
constexpr double wanted_error = 0.006;
constexpr double max_periods = 96;
/// Long runs each average over the phases, and a fast memory makes them costly.
constexpr double max_long_periods = 40;

}  // namespace

const Tally* LaunchReuse::find(const Identity& identity, const Setting& setting) {
  KernelRuns& kernel = kernels_[identity.kernel];
  const auto found = kernel.by_sizes.find(identity.sizes);
  if (found == kernel.by_sizes.end()) return nullptr;
  Alike& alike = found->second;
  const double periods = alike.mean_cycles / real(period_);
  const bool is_minor = setting.times > enough_for_spread &&
                        setting.times * alike.mean_cycles < minor_share * setting.run_cycles;
  if (is_minor && periods < minor_periods && kernel.runs >= enough_if_minor) return &alike.next();
  const double minimum = std::min(enough_for_spread, min_periods / periods);
  const bool is_long = periods >= long_periods && real(kernel.runs) * periods >= min_long_periods;
  if (!is_long && real(kernel.repeats + 1) < minimum) return nullptr;
  const double variance = share(kernel.squares, real(kernel.repeats));
  const double most = (periods >= long_periods ? max_long_periods : max_periods) / periods;
  const double wanted = std::min(variance / (wanted_error * wanted_error), most);
  const Count sharers = identity.sizes.empty() ? 1 : setting.size_samples;
  if (real(std::ssize(alike.runs) * sharers) < wanted) return nullptr;
  return &alike.next();
}

void LaunchReuse::add(const Identity& identity, const Tally& run) {
  KernelRuns& kernel = kernels_[identity.kernel];
  Alike& alike = kernel.by_sizes[identity.sizes];
  alike.runs.push_back(run);
  ++kernel.runs;
  // Welford's update of a mean and its squared deviations.
  const double cycles = real(std::max<Cycles>(1, run.cycles.total()));
  const double from_old_mean = cycles - alike.mean_cycles;
  alike.mean_cycles += from_old_mean / real(std::ssize(alike.runs));
  kernel.squares +=
      from_old_mean * (cycles - alike.mean_cycles) / (alike.mean_cycles * alike.mean_cycles);
  if (alike.runs.size() > 1) ++kernel.repeats;
}

}  // namespace xsim
