#include "sim/native/timing.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "sim/native/threads.hpp"
#include "sim/report/errors.hpp"

namespace xsim::kernels {
namespace {

constexpr double shortest_sample_s = 200e-6;
constexpr std::size_t min_samples = 5;

double now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return real(time.tv_sec) + real(time.tv_nsec) * 1e-9;
}

Timing time_once(const std::function<void()>& run, clockid_t clock, double seconds) {
  Count repeats = 1;
  const auto sample = [&] {
    const double start = now(clock);
    for (Count i = 0; i < repeats; ++i) run();
    return now(clock) - start;
  };
  const double warm_at = now(CLOCK_MONOTONIC) + seconds / 4;
  for (bool is_warm = false; !is_warm;) {
    const bool is_short = sample() < shortest_sample_s;
    if (is_short) repeats *= 2;
    is_warm = !is_short && now(CLOCK_MONOTONIC) >= warm_at;
  }

  std::vector<double> samples;
  const double start = now(CLOCK_MONOTONIC);
  const double cpu_start = now(CLOCK_THREAD_CPUTIME_ID);
  while (samples.size() < min_samples || now(CLOCK_MONOTONIC) < start + seconds)
    samples.push_back(sample() / real(repeats));
  const double running = now(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
  return summarise(samples, std::max(0.0, 1 - running / (now(CLOCK_MONOTONIC) - start)));
}

}  // namespace

Timing summarise(std::vector<double> samples_s, double lost_share) {
  if (samples_s.empty()) throw ValueError("a timing needs at least one sample");
  const double median = quantile(samples_s, 0.5);
  return {median, std::ranges::min(samples_s),
          share(quantile(samples_s, 0.75) - quantile(samples_s, 0.25), median), lost_share,
          std::ssize(samples_s)};
}

Timing time_runs(const std::function<void()>& run, Count threads, double seconds, int tries) {
  // A single thread is timed by its CPU time, which excludes time lost to other programs.
  const clockid_t clock = threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  const BoundThreads bound(threads);
  Timing kept = time_once(run, clock, seconds);
  while ((kept.is_spread() || (threads > 1 && kept.is_noisy())) && --tries > 0) {
    const Timing again = time_once(run, clock, seconds);
    if (again.median_s < kept.median_s * (again.is_spread() ? 1 : 1.1)) kept = again;
  }
  return kept;
}

}  // namespace xsim::kernels
