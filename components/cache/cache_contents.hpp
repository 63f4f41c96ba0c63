#pragma once

#include "components/cache/line_access.hpp"
#include "components/cache/prefetcher.hpp"
#include "components/cache/tag_array.hpp"

namespace xsim {

/// A cache's contents and the untimed rules by which an access changes them, shared by timed and
/// functional accesses. A `Port` sends the resulting traffic to the level behind.
class CacheContents {
 public:
  /// What an access would do.
  struct Lookup {
    TagArray::Way way;
    Mask missing;
    Mask to_fetch;
    /// Whether the access is a write that allocates no line, and whether it is sent on at once.
    bool passes_by;
    bool writes_out;
  };

  explicit CacheContents(const CacheConfig& config)
      : tags_(config),
        prefetcher_(config),
        prefetch_degree_(prefetcher_.is_on() ? config.prefetch_degree : 0),
        spared_fetches_(config.fetches_on_write ? 0 : ~Mask{0}),
        allocates_writes_(config.write_allocate),
        writes_through_(config.write_policy == WritePolicy::write_through) {}

  void expect(Count number) { tags_.expect(number); }
  [[nodiscard]] Count dirty_sectors() const { return tags_.dirty_sectors(); }
  [[nodiscard]] bool is_dirty(const CacheLine& line) const { return tags_.dirty(line) != 0; }
  /// Called when a prefetch is sent.
  void add_valid(CacheLine& line, Mask sectors) { tags_.add_valid(line, sectors); }

  /// Calls `visit(access)` for each line's part of `length` bytes at `address`, until it returns
  /// false. Whole lines get a loop of their own, which the compiler makes much shorter.
  template <class Visit>
  [[gnu::always_inline]] bool for_each_line(const LineCutter& lines, Count address, Count length,
                                            bool is_write, Visit visit) const {
    const Count line = lines.line().value();
    const Mask all = lines.all_sectors();
    TagArray::Place place = tags_.place_of(lines.line().quotient(address));
    for (Count offset = lines.line().remainder(address); length > 0; offset = 0) {
      if (offset > 0 || length < line || is_write) {
        const Count bytes = std::min(length, line - offset);
        if (!visit(bytes == line ? LineAccess{place, 0, line, true, all, all}
                                 : lines.part(place, offset, bytes, is_write)))
          return false;
        length -= bytes;
        place = tags_.after(place);
        continue;
      }
      for (; length >= line; length -= line, place = tags_.after(place)) {
        if (!visit(LineAccess{place, 0, line, false, all, 0})) return false;
      }
    }
    return true;
  }

  [[nodiscard]] Lookup look_up(const LineAccess& access) {
    const auto [line, header, index, is_hit] = tags_.find(access.place);
    TagArray::expect_stream({line, header, index, is_hit});
    const Mask missing = access.touched & ~(is_hit ? tags_.valid(*line) : 0);
    const bool passes_by = access.is_write && missing != 0 && !allocates_writes_;
    return {{line, header, index, is_hit},
            missing,
            passes_by ? 0 : missing & ~(access.overwritten & spared_fetches_),
            passes_by,
            passes_by || (access.is_write && writes_through_)};
  }

  template <class Port>
  void apply(const LineAccess& access, const Lookup& lookup, Port& port) {
    if (lookup.passes_by) return port.write_out(access);
    CacheLine& line = *lookup.way.line;
    bool trains = lookup.missing != 0;
    if (!lookup.way.is_hit) {
      replace(lookup.way, access.place, port);
    } else {
      tags_.note_hit(lookup.way, access.place);
      if (line.is_unused_prefetch) {
        line.is_unused_prefetch = false;
        port.count(cache_counter::useful_prefetches);
        trains = true;
      }
    }
    if (lookup.to_fetch != 0) port.fetch(line, lookup.to_fetch);
    tags_.add_valid(line, access.touched);
    if (lookup.writes_out) {
      port.write_out(access);
    } else if (access.is_write) {
      tags_.add_dirty(line, access.touched);
    }
    if (prefetch_degree_ > 0 && trains) prefetch(access.place.number, port);
  }

 private:
  template <class Port>
  void replace(const TagArray::Way& way, const TagArray::Place& place, Port& port) {
    if (const Mask dirty = tags_.dirty(*way.line); dirty != 0) {
      port.write_back(way.line->number, dirty);
      port.count(cache_counter::write_backs);
    }
    tags_.install(way, place);
  }

  /// A prefetch allocates its way at once.
  template <class Port>
  [[gnu::noinline]] void prefetch(Count number, Port& port) {
    const Count step = prefetcher_.observe(number);
    if (step == 0) return;
    for (Count ahead = 1; ahead <= prefetch_degree_; ++ahead) {
      const Count wanted = number + ahead * step;
      if (wanted < 0 || !port.can_prefetch()) break;
      const TagArray::Place place = tags_.place_of(wanted);
      const TagArray::Way way = tags_.find(place);
      if (way.is_hit || !port.can_evict(*way.line)) continue;
      replace(way, place, port);
      way.line->is_unused_prefetch = true;
      port.prefetch(*way.line);
      port.count(cache_counter::prefetches);
    }
    port.end_prefetches();
  }

  TagArray tags_;
  Prefetcher prefetcher_;
  Count prefetch_degree_;
  Mask spared_fetches_;
  bool allocates_writes_;
  bool writes_through_;
};

}  // namespace xsim
