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
      lines_(numbers_.size(), {.standing = empty_way}) {}

CacheLine* TagArray::find(Count number) {
  const Count first = sets_.remainder(number) * ways_;
  for (Count way = first; way < first + ways_; ++way) {
    if (numbers_[way] == number) return &lines_[way];
  }
  return nullptr;
}

CacheLine& TagArray::victim(Count number) {
  const std::span set = std::span(lines_).subspan(sets_.remainder(number) * ways_, ways_);
  CacheLine& lowest = *std::ranges::min_element(set, {}, &CacheLine::standing);
  if (policy_ != Replacement::random || lowest.standing == empty_way) return lowest;
  return set[scramble(events_) % set.size()];
}

void TagArray::install(CacheLine& way, Count number) {
  if (const Count ageing = way.standing; policy_ == Replacement::srrip && ageing > 0) {
    for (CacheLine& line : std::span(lines_).subspan(sets_.remainder(number) * ways_, ways_)) {
      line.standing -= ageing;
    }
  }
  numbers_[&way - lines_.data()] = number;
  ++events_;
  way = {.standing = policy_ == Replacement::srrip ? srrip_new : events_};
}

void TagArray::note_hit(CacheLine& line) {
  if (policy_ == Replacement::lru) line.standing = ++events_;
  if (policy_ == Replacement::srrip) line.standing = srrip_hit;
}

}  // namespace xsim
