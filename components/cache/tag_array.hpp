#pragma once

#include <vector>

#include "components/cache/cache_config.hpp"
#include "components/common/containers.hpp"

namespace xsim {

struct Mshr;

struct CacheLine {
  /// Sectors that are there or on their way, and those that were written.
  Mask valid = 0;
  Mask dirty = 0;
  /// Set while a fill is on its way.
  Mshr* mshr = nullptr;
  /// The replacement policy's: the line with the lowest leaves first.
  Count standing = 0;
  bool is_unused_prefetch = false;
};

/// A cache's sets and their replacement. Lines are known by number: address / line size.
class TagArray {
 public:
  TagArray(const CacheConfig& config, Count sets);

  CacheLine* find(Count number);
  /// The way that `number` would take. Asking changes nothing.
  CacheLine& victim(Count number);
  /// -1 for a way that holds nothing.
  [[nodiscard]] Count number_of(const CacheLine& line) const {
    return numbers_[&line - lines_.data()];
  }

  /// Puts `number` in the way that `victim` gave, with no valid sectors.
  void install(CacheLine& way, Count number);
  void note_hit(CacheLine& line);

 private:
  Replacement policy_;
  Count ways_;
  Divisor sets_;
  std::vector<Count> numbers_;
  std::vector<CacheLine> lines_;
  Count events_ = 0;
};

}  // namespace xsim
