#pragma once

#include "components/cache/tag_array.hpp"

namespace xsim {

/// The part of a request that lies in one line.
struct LineAccess {
  TagArray::Place place;
  Count offset;
  Count bytes;
  bool is_write;
  /// The sectors that it touches, and those that it writes whole, which need no fetch.
  Mask touched;
  Mask overwritten;
};

class LineCutter {
 public:
  explicit LineCutter(const CacheConfig& config)
      : line_(config.line),
        sector_(config.sector),
        all_sectors_(bits(0, config.line / config.sector - 1)) {}

  [[nodiscard]] LineAccess part(const TagArray::Place& place, Count offset, Count bytes,
                                bool is_write) const {
    const Count first_whole = sector_.ceiling(offset);
    const Count end_whole = sector_.quotient(offset + bytes);
    return {place,
            offset,
            bytes,
            is_write,
            bits(sector_.quotient(offset), sector_.quotient(offset + bytes - 1)),
            is_write && first_whole < end_whole ? bits(first_whole, end_whole - 1) : 0};
  }

  [[nodiscard]] const Divisor& line() const { return line_; }
  [[nodiscard]] Mask all_sectors() const { return all_sectors_; }

  /// Calls `visit(address, bytes)` for each run of adjacent `sectors` of a line.
  template <class Visit>
  void for_each_run(Count number, Mask sectors, Visit visit) const {
    if (sectors == all_sectors_) return visit(number * line_.value(), line_.value());
    while (sectors != 0) {
      const int start = std::countr_zero(sectors);
      const int length = std::countr_one(sectors >> start);
      sectors &= ~bits(start, start + length - 1);
      visit(number * line_.value() + start * sector_.value(), length * sector_.value());
    }
  }

 private:
  Divisor line_;
  Divisor sector_;
  Mask all_sectors_;
};

}  // namespace xsim
