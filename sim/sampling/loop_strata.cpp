#include "sim/sampling/loop_strata.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/arithmetic.hpp"

namespace xsim {
namespace {

/// The maximum number of sampled iterations of any loop.
constexpr Count max_strata = 256;
/// The number of sampled iterations of a loop over which sizes change.
constexpr Count size_strata = 12;
/// A long loop gets up to four times as many: a launch that runs once per iteration has no other
/// samples.
constexpr Count iterations_per_stratum = 12;
/// A loop gets fewer strata if its sizes would change by less than this share between them.
constexpr double spread_per_stratum = 0.0125;
constexpr double min_size_strata = 4;
/// Behind caches, up to this many first iterations have weight 1 while the caches fill, as long as
/// the enclosing loops run a launch at most `max_launch_samples` times.
constexpr Count max_warming_iterations = 64;
constexpr Count max_launch_samples = 4096;

Count strata_for_sizes(Count iterations, double spread) {
  const Count for_spread =
      std::llround(std::clamp(spread / spread_per_stratum, min_size_strata, real(max_strata)));
  return std::min(for_spread,
                  std::clamp(iterations / iterations_per_stratum, size_strata, 4 * size_strata));
}

}  // namespace

Standing LoopStrata::inside(Standing outer, Count iterations) const {
  outer.is_one_of_few = !warms_caches_ && iterations <= max_few_iterations && outer.samples == 1;
  outer.times *= real(iterations);
  return outer;
}

std::vector<LoopStrata::Stratum> LoopStrata::sample(const Standing& outer, Count iterations,
                                                    std::optional<double> spread) {
  std::vector<Stratum> all;
  Standing standing = inside(outer, iterations);
  Count strata =
      spread ? strata_for_sizes(iterations, *spread) : ceil_div(max_strata, outer.samples);
  Count warming = 0;
  if (warms_caches_) {
    if (spread) strata = std::min(strata, size_strata);
    const Count most =
        std::clamp<Count>(max_launch_samples / outer.samples, 1, max_warming_iterations);
    warming = std::min(iterations, spread ? 1 : most);
    standing.samples =
        std::min(max_launch_samples, outer.samples * std::min(iterations, warming + strata));
    for (Count iteration = 0; iteration < warming; ++iteration)
      all.push_back({iteration, 1, standing});
    if (warming == iterations) return all;
    standing.samples = outer.samples * 2;
    iterations -= warming;
  }
  strata = std::min(iterations, strata + ((iterations - strata) & 1));
  standing.samples =
      std::min(warms_caches_ ? max_launch_samples : max_strata, standing.samples * strata);
  if (spread) standing.size_samples = std::min(max_strata, standing.size_samples * strata);
  // Only a loop's first few launches are simulated, so each entry starts somewhere else.
  const Count start = warms_caches_ || standing.is_one_of_few
                          ? 0
                          : static_cast<Count>(scramble(loops_entered_++) % strata);
  has_reordered_ |= start != 0;
  const auto [pairs, longer] = std::div((iterations - strata) / 2, strata);
  for (Count i = 0; i < strata; ++i) {
    const Count stratum = (start + i) % strata;
    const Count size = 1 + 2 * (pairs + (stratum < longer ? 1 : 0));
    const Count first = warming + stratum * (1 + 2 * pairs) + 2 * std::min(stratum, longer);
    standing.weight = product(outer.weight, size);
    all.push_back({first + size / 2, size, standing});
  }
  return all;
}

}  // namespace xsim
