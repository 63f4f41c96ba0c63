#pragma once

#include <vector>

#include "components/cache/cache_config.hpp"
#include "components/common/containers.hpp"

namespace xsim {

struct Mshr;

struct alignas(32) CacheLine {
  /// Sectors that are there or on their way, and those that were written.
  Mask valid = 0;
  Mask dirty = 0;
  /// Set while a fill is on its way.
  Mshr* mshr = nullptr;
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
  [[nodiscard]] Count number_of(const CacheLine& line) const { return numbers_[way_of(line)]; }

  /// Puts `number` in the way that `victim` gave, with no valid sectors.
  void install(CacheLine& way, Count number);
  void note_hit(CacheLine& line);

  /// Large tags miss in the host's own caches. These fetch a set, and then its line, ahead of use.
  void prefetch_set(Count number) const;
  void prefetch_line(Count number);

 private:
  [[nodiscard]] Count first_way(Count number) const { return sets_.remainder(number) * ways_; }
  [[nodiscard]] Count way_of(const CacheLine& line) const { return &line - lines_.data(); }

  Replacement policy_;
  Count ways_;
  Divisor sets_;
  std::vector<Count> numbers_;
  /// The replacement policy's: the way with the lowest leaves first.
  std::vector<Count> standings_;
  std::vector<CacheLine> lines_;
  Count events_ = 0;
};

}  // namespace xsim
