#include "sim/sampling/loop_sampling.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// A loop is not sampled if more than this share of it would be kept.
constexpr double max_kept_share = 0.75;
/// The weighted iterations of a loop lie in up to this many runs.
constexpr Count max_runs = 4;

class LoopSampler {
 public:
  LoopSampler(const Kernel& kernel, const Profile& profile, Count window, bool is_rough)
      : statements_(kernel.body.statements),
        profile_(profile),
        window_(real(window)),
        is_rough_(is_rough) {
    for (const Buffer& buffer : kernel.buffers) slots_ = std::max(slots_, buffer.slots);
  }

  /// Returns the share of the iterations that `sample` keeps. The first and the last have weight 1,
  /// since pipelines fill and drain there. A loop that `is_main` has most of the commands, and
  /// keeps enough short iterations that no single one dominates.
  double choose(LoopSample& sample, double iterations, double commands_each, double share,
                bool is_main, Count min_tail) const {
    const auto settling = std::min(slots_, static_cast<Count>(std::ceil(window_ / commands_each)));
    const Count wanted = std::llround(share * iterations);
    const bool is_long = commands_each > window_;
    const Count head = std::max(is_long && is_rough_  ? 0
                                : is_main && !is_long ? 2 * settling
                                                      : settling,
                                wanted / 3);
    const Count tail = std::max({settling, wanted / 3, is_rough_ ? 0 : min_tail});
    const Count min_run = is_main && !is_long ? 4 * settling : settling;
    const Count middle = std::max(min_run, wanted - head - tail);
    const double kept = real(head + middle + tail) / iterations;
    if (kept > max_kept_share) return 1;
    const Count runs = std::clamp<Count>(middle / (4 * min_run), 1, max_runs);
    sample = {head, tail, middle / runs, real(middle) / (iterations - real(head + tail))};
    return kept;
  }

  /// Outer loops go first, which leaves the reuse inside their iterations whole. Returns the share
  /// of the commands that is kept.
  double sample(std::size_t begin, std::size_t end, double share,
                std::vector<LoopSample>& samples) const {
    const double all = commands_in(begin, end);
    double left_out = 0;
    for (std::size_t at = begin; at < end && share <= max_kept_share; ++at) {
      if (statements_[at].verb != Verb::loop) continue;
      const std::size_t last = statements_[at].partner;
      if (const double commands = commands_in(at, last); commands > 0) {
        const auto [entries, iterations] = profile_.loops[at];
        const double kept = choose(samples[at], iterations / entries, commands / iterations, share,
                                   2 * commands > all, 1);
        left_out += commands * (1 - kept * sample(at + 1, last, share / kept, samples));
      }
      at = last;
    }
    return 1 - xsim::share(left_out, all);
  }

 private:
  [[nodiscard]] double commands_in(std::size_t begin, std::size_t end) const {
    double commands = 0;
    for (std::size_t at = begin; at < end; ++at) commands += profile_.statements[at].commands;
    return commands;
  }

  const std::vector<Statement>& statements_;
  const Profile& profile_;
  double window_;
  bool is_rough_;
  /// Loads run ahead by no more iterations than a buffer has slots.
  Count slots_ = 2;
};

}  // namespace

LaunchSample sample_loops(const Launch& launch, const Profile& profile, double share, Count places,
                          Count window, bool is_rough) {
  const Kernel& kernel = *launch.kernel;
  const std::size_t statements = kernel.body.statements.size();
  LaunchSample sampling{
      places / kernel.cluster * kernel.cluster, {}, std::vector<LoopSample>(statements)};
  if (share > max_kept_share) return sampling;
  const LoopSampler sampler(kernel, profile, window, is_rough);
  const Count blocks = launch.blocks();
  const auto sample_waves = [&](double wanted) {
    // The last wave may be short, so the one before it also has weight 1.
    return sampler.choose(sampling.grid, real(ceil_div(blocks, sampling.wave)),
                          std::max(1.0, profile.whole.commands / real(blocks)), wanted, true, 2);
  };
  if (profile.has_like_blocks) {
    const double kept = sample_waves(share);
    // Each wave then finds in the caches what the one before it left.
    sampling.grid.is_contiguous = !profile.has_trend;
    sampler.sample(0, statements, share / kept, sampling.loops);
  } else {
    // A few waves say little of blocks that differ, so their loops are sampled first.
    sample_waves(share / sampler.sample(0, statements, share, sampling.loops));
    sampling.grid.run = 1;
  }
  return sampling;
}

Volume kept_volume(const Launch& launch, const Profile& profile, const LaunchSample& sampling) {
  const auto kept_share = [](const LoopSample& sample, double iterations) {
    const double ends = std::min(real(sample.head + sample.tail), iterations);
    return share(ends + sample.keep * (iterations - ends), iterations);
  };
  const std::vector<Statement>& statements = launch.kernel->body.statements;
  std::vector<double> shares{
      kept_share(sampling.grid, real(ceil_div(launch.blocks(), sampling.wave)))};
  Volume kept;
  for (std::size_t at = 0; at < statements.size(); ++at) {
    const auto [entries, iterations] = profile.loops[at];
    if (statements[at].verb == Verb::loop) {
      shares.push_back(shares.back() * kept_share(sampling.loops[at], share(iterations, entries)));
    } else if (statements[at].verb == Verb::end &&
               statements[statements[at].partner].verb == Verb::loop) {
      shares.pop_back();
    }
    kept.add(profile.statements[at], shares.back());
  }
  return kept;
}

}  // namespace xsim
