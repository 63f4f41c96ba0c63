#include "components/cache/tag_array.hpp"

#include <algorithm>
#include <span>

namespace xsim {
namespace {

// SRRIP's two-bit prediction of reuse, counted so that 0 is "distant".
constexpr Count srrip_new = 1;
constexpr Count srrip_hit = 3;

constexpr Count empty_way = -1;

}  // namespace

TagArray::TagArray(const CacheConfig& config, Count sets)
    : policy_(config.replacement),
      ways_(config.ways),
      sets_(sets),
      numbers_(sets * config.ways, empty_way),
      standings_(numbers_.size(), empty_way),
      lines_(numbers_.size()) {}

// Which way it is cannot be predicted, so these loops choose without a branch.
CacheLine* TagArray::find(Count number) {
  const Count first = first_way(number);
  Count found = -1;
#pragma GCC unroll 4
  for (Count way = first; way < first + ways_; ++way) found = numbers_[way] == number ? way : found;
  return found < 0 ? nullptr : &lines_[found];
}

CacheLine& TagArray::victim(Count number) {
  const Count first = first_way(number);
  const int way_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(ways_)));
  Count least = INT64_MAX;
#pragma GCC unroll 4
  for (Count way = 0; way < ways_; ++way)
    least = std::min(least, standings_[first + way] << way_bits | way);
  if (policy_ == Replacement::random && least >= 0)
    return lines_[first + scramble(events_) % ways_];
  return lines_[first + (least & ((Count{1} << way_bits) - 1))];
}

void TagArray::install(CacheLine& way, Count number) {
  Count& standing = standings_[way_of(way)];
  if (const Count ageing = standing; policy_ == Replacement::srrip && ageing > 0) {
    for (Count& other : std::span(standings_).subspan(first_way(number), ways_)) other -= ageing;
  }
  numbers_[way_of(way)] = number;
  ++events_;
  standing = policy_ == Replacement::srrip ? srrip_new : events_;
  way = {};
}

void TagArray::note_hit(CacheLine& line) {
  if (policy_ == Replacement::lru) standings_[way_of(line)] = ++events_;
  if (policy_ == Replacement::srrip) standings_[way_of(line)] = srrip_hit;
}

void TagArray::prefetch_set(Count number) const {
  const Count first = first_way(number);
  for (const Count way : {first, first + ways_ / 2, first + ways_ - 1}) prefetch(numbers_[way]);
}

void TagArray::prefetch_line(Count number) {
  if (const CacheLine* line = find(number)) {
    prefetch(*line);
    prefetch(standings_[way_of(*line)]);
  }
}

}  // namespace xsim
