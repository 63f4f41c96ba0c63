#include "components/cache/prefetcher.hpp"

#include <algorithm>
#include <cstdlib>

namespace xsim {

Prefetcher::Prefetcher(const CacheConfig& config)
    : reach_(config.prefetcher == PrefetchKind::stride ? ceil_div(64 * KiB, config.line) : 1),
      streams_(config.prefetcher == PrefetchKind::none ? 0 : config.prefetch_streams) {}

Count Prefetcher::observe(Count line) {
  Stream* nearest = nullptr;
  for (Stream& stream : streams_) {
    const Count step = line - stream.last;
    if (stream.last < 0 || std::abs(step) > reach_) continue;
    if (step == 0) return 0;
    if (step == stream.step) {
      stream = {line, step, ++observations_};
      return step;
    }
    if (nearest == nullptr || std::abs(step) < std::abs(line - nearest->last)) nearest = &stream;
  }
  // A new stride gets its own entry, so that a stray access cannot break an existing stream.
  const Count guess = nearest != nullptr ? line - nearest->last : 0;
  const bool extends = nearest != nullptr && nearest->step == 0;
  *(extends ? nearest : &*std::ranges::min_element(streams_, {}, &Stream::used)) = {
      line, guess, ++observations_};
  return 0;
}

}  // namespace xsim
