#include "components/cache/tag_array.hpp"

#include <algorithm>
#include <span>

namespace xsim {
namespace {

// SRRIP's two-bit prediction of reuse, counted so that 0 is "distant".
constexpr Count srrip_new = 1;
constexpr Count srrip_hit = 3;

constexpr Count empty_way = -1;
constexpr Count max_small_lines = 2048;

}  // namespace

TagArray::TagArray(const CacheConfig& config)
    : policy_(config.replacement),
      ways_(config.ways),
      sets_(config.sets()),
      // A power of two would put all ways of a set in one set of the host's cache.
      way_pitch_(config.sets() + (config.sets() % 64 == 0 ? 4 : 0)),
      headers_per_set_(ceil_div(ways_, ways_per_header)),
      oldest_shift_(4 * (std::min(ways_, ways_per_header) - 1)),
      is_large_(config.size / config.line > max_small_lines),
      is_ordered_(ways_ <= ways_per_header && policy_ != Replacement::random &&
                  policy_ != Replacement::srrip),
      has_wide_masks_(config.line / config.sector > CacheLine::max_sectors),
      headers_(config.sets() * headers_per_set_),
      lines_(ways_ * way_pitch_ + lines_ahead),
      wide_masks_(has_wide_masks_ ? lines_.size() : 0) {
  if (!is_ordered_) {
    standings_.assign(config.sets() * ways_, empty_way);
    return;
  }
  Mask order = 0;
  for (Count way = 0; way < ways_; ++way) order = order << 4 | static_cast<Mask>(way);
  for (Header& header : headers_) header.order = order;
}

/// The victim is unpredictable, so the loop is branchless.
[[gnu::noinline]] Count TagArray::lowest(Count set) const {
  const int way_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(ways_)));
  Count minimum = INT64_MAX;
  for (Count way = 0; way < ways_; ++way)
    minimum = std::min(minimum, standings_[set * ways_ + way] << way_bits | way);
  if (policy_ == Replacement::random && minimum >= 0)
    return static_cast<Count>(scramble(events_) % ways_);
  return minimum & ((Count{1} << way_bits) - 1);
}

[[gnu::noinline]] void TagArray::rank_new(Count set, Count way) {
  const std::span<Count> standings = std::span(standings_).subspan(set * ways_, ways_);
  if (const Count ageing = standings[way]; policy_ == Replacement::srrip && ageing > 0) {
    for (Count& other : standings) other -= ageing;
  }
  ++events_;
  standings[way] = policy_ == Replacement::srrip ? srrip_new : events_;
}

[[gnu::noinline]] void TagArray::rank_hit(Count set, Count way) {
  Count& standing = standings_[set * ways_ + way];
  if (policy_ == Replacement::lru) standing = ++events_;
  if (policy_ == Replacement::srrip) standing = srrip_hit;
}

Count TagArray::dirty_sectors() const {
  Count sectors = 0;
  for (const CacheLine& line : lines_) {
    if (const Mask written = dirty(line); written != 0) sectors += std::popcount(written);
  }
  return sectors;
}

}  // namespace xsim
