#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "components/cache/cache_config.hpp"
#include "components/common/containers.hpp"

namespace xsim {

/// A server has millions of these, so they are kept small.
struct alignas(16) CacheLine {
  static constexpr std::uint32_t no_mshr = 0;
  /// A bit for each sector. A plain byte would alias everything, and slow the lookups.
  enum class Sectors : std::uint8_t {};
  static constexpr Count max_sectors = 8;

  /// Address / line size; -1 for a way that holds nothing.
  Count number = -1;
  /// The number of its MSHR, while a fill is on its way.
  std::uint32_t mshr = no_mshr;
  bool is_unused_prefetch = false;
  /// Access these through TagArray, which stores them elsewhere for lines of over `max_sectors`.
  Sectors valid{};
  Sectors dirty{};
};
static_assert(sizeof(CacheLine) == 16);

/// A cache's sets and their replacement. Lines are known by number: address / line size. Lookups
/// take most of a simulation's time, so each touches two small pieces of the host's memory.
class TagArray {
 public:
  /// A hashed byte of a line's tag; 0 for an empty way.
  enum class Mark : std::uint8_t {};
  static constexpr Count ways_per_header = 16;

  /// The lookup state of up to `ways_per_header` ways. A larger set has several headers.
  struct Header {
    /// The ways from the newest up, four bits each.
    Mask order = 0;
    std::array<Mark, ways_per_header> marks{};
  };

  /// Where a line would lie.
  struct Place {
    Count number;
    Count set;
    Mark mark;
  };

  /// The way that holds a line, or else the one that it would take.
  struct Way {
    CacheLine* line;
    /// The set's first header.
    Header* header;
    Count index;
    bool is_hit;
  };

  explicit TagArray(const CacheConfig& config);

  [[nodiscard]] Place place_of(Count number) const {
    const Count tag = sets_.quotient(number);
    return {number, number - tag * sets_.value(),
            static_cast<Mark>(static_cast<std::uint64_t>(tag) * golden_ratio >> 56 | 1)};
  }
  [[nodiscard]] Place after(const Place& place) const {
    return place.set + 1 < sets_.value() ? Place{place.number + 1, place.set + 1, place.mark}
                                         : place_of(place.number + 1);
  }

  /// Does not update the replacement state.
  Way find(const Place& place) {
    Header* const header = &headers_[place.set * headers_per_set_];
    Count way = way_in(*header, 0, place);
    if (way < 0 && !is_ordered_) [[unlikely]] {
      for (Count i = 1; way < 0 && i < headers_per_set_; ++i)
        way = way_in(header[i], i * ways_per_header, place);
    }
    if (way >= 0) return {&line_at(place.set, way), header, way, true};
    way = is_ordered_ ? oldest(*header) : lowest(place.set);
    return {&line_at(place.set, way), header, way, false};
  }

  /// Puts a line in the way that `find` gave, with no valid sectors. Only a functional access
  /// replaces a way with a pending fill, and the fill stays pending.
  void install(const Way& way, const Place& place) {
    way.line->number = place.number;
    way.line->valid = way.line->dirty = {};
    if (has_wide_masks_) [[unlikely]]
      wide_masks_[index_of(*way.line)] = {};
    way.line->is_unused_prefetch = false;
    if (!is_ordered_) {
      way.header[way.index / ways_per_header].marks[way.index % ways_per_header] = place.mark;
      return rank_new(place.set, way.index);
    }
    way.header->marks[way.index] = place.mark;
    way.header->order = way.header->order << 4 | static_cast<Mask>(way.index);
  }

  /// The sectors of a line that are there or on their way, and those that were written.
  [[nodiscard]] Mask valid(const CacheLine& line) const {
    if (has_wide_masks_) [[unlikely]]
      return wide_masks_[index_of(line)].valid;
    return static_cast<Mask>(line.valid);
  }
  [[nodiscard]] Mask dirty(const CacheLine& line) const {
    if (has_wide_masks_) [[unlikely]]
      return wide_masks_[index_of(line)].dirty;
    return static_cast<Mask>(line.dirty);
  }
  void add_valid(CacheLine& line, Mask sectors) {
    if (has_wide_masks_) [[unlikely]]
      wide_masks_[index_of(line)].valid |= sectors;
    line.valid = static_cast<CacheLine::Sectors>(static_cast<Mask>(line.valid) | sectors);
  }
  void add_dirty(CacheLine& line, Mask sectors) {
    if (has_wide_masks_) [[unlikely]]
      wide_masks_[index_of(line)].dirty |= sectors;
    line.dirty = static_cast<CacheLine::Sectors>(static_cast<Mask>(line.dirty) | sectors);
  }

  void note_hit(const Way& way, const Place& place) {
    if (!is_ordered_) return rank_hit(place.set, way.index);
    if (policy_ != Replacement::lru) return;
    constexpr Mask nibbles = 0x1111111111111111;
    Mask& order = way.header->order;
    const Mask differs = order ^ nibbles * static_cast<Mask>(way.index);
    const Mask newer = bit(std::countr_zero((differs - nibbles) & ~differs & nibbles << 3) - 3) - 1;
    order = (order & ~newer << 4) | (order & newer) << 4 | static_cast<Mask>(way.index);
  }

  /// Prefetches a line's way into the host's caches, which a large tag array does not fit.
  void expect(Count number) {
    if (!is_large_) return;
    const Place place = place_of(number);
    const Header& header = headers_[place.set * headers_per_set_];
    const auto [low, high] = like_marks(header, place);
    const Count way = low != 0    ? std::countr_zero(low) / 8
                      : high != 0 ? 8 + std::countr_zero(high) / 8
                                  : oldest(header);
    __builtin_prefetch(&line_at(place.set, way), 1);
  }
  /// Prefetches into the host's caches the entries that a stream would use after `way`.
  static void expect_stream(const Way& way) { __builtin_prefetch(way.line + lines_ahead, 1); }
  [[nodiscard]] Count dirty_sectors() const;

 private:
  static constexpr Count lines_ahead = 8;

  struct WideMasks {
    Mask valid = 0;
    Mask dirty = 0;
  };

  [[nodiscard]] std::size_t index_of(const CacheLine& line) const {
    return static_cast<std::size_t>(&line - lines_.data());
  }

  /// All ones in the byte of each way that has the mark of `place`.
  static std::array<Mask, 2> like_marks(const Header& header, const Place& place) {
    static_assert(std::endian::native == std::endian::little);
    using Bytes [[gnu::vector_size(ways_per_header)]] = std::uint8_t;
    return std::bit_cast<std::array<Mask, 2>>(std::bit_cast<Bytes>(header.marks) ==
                                              static_cast<std::uint8_t>(place.mark));
  }
  /// The way that holds the line, among those of `header`, which start at `first`; or -1.
  Count way_in(const Header& header, Count first, const Place& place) {
    const auto [low, high] = like_marks(header, place);
    constexpr Mask low_bits = 0x0101010101010101;
    if ((low | high) == 0) return -1;
    for (Mask same = (low & low_bits) | (high & low_bits) << 1; same != 0; same &= same - 1) {
      const int at = std::countr_zero(same);
      const Count way = first + (at >> 3) + 8 * (at & 1);
      if (line_at(place.set, way).number == place.number) return way;
    }
    return -1;
  }
  /// A stream takes the same way of one set after another, so those lie side by side.
  CacheLine& line_at(Count set, Count way) { return lines_[way * way_pitch_ + set]; }
  [[nodiscard]] Count oldest(const Header& header) const {
    return static_cast<Count>(header.order >> oldest_shift_ & 0xF);
  }

  [[nodiscard]] Count lowest(Count set) const;
  void rank_new(Count set, Count way);
  void rank_hit(Count set, Count way);

  Replacement policy_;
  Count ways_;
  Divisor sets_;
  Count way_pitch_;
  Count headers_per_set_;
  Count oldest_shift_;
  bool is_large_;
  bool is_ordered_;
  bool has_wide_masks_;
  std::vector<Header> headers_;
  /// Replacement priority by set and way, where `Header::order` cannot be used. The lowest is
  /// evicted.
  std::vector<Count> standings_;
  std::vector<CacheLine> lines_;
  /// By line, if lines have more sectors than a CacheLine holds.
  std::vector<WideMasks> wide_masks_;
  Count events_ = 0;
};

}  // namespace xsim
