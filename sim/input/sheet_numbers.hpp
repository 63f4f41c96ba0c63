#pragma once

#include <string>

// Numbers as spreadsheets save them, where 2,150 may be 2150 or 2.15.
namespace xsim {

/// A count is whole, so the mark in 4,096 can only stand for thousands.
enum class NumberKind { count, measure };

/// Learns from some cells of a file which mark is its decimal one, and then reads its numbers.
class NumberFormat {
 public:
  explicit NumberFormat(char separator) : separator_(separator) {}

  void learn(const std::string& cell, NumberKind kind);
  /// Whether the cells so far have shown one decimal mark, and only one.
  [[nodiscard]] bool is_known() const { return has_decimal_point_ != has_decimal_comma_; }

  /// The number with a decimal point and no thousands marks. Other text is returned as it is.
  /// Throws ValueError if it can be read in two ways.
  [[nodiscard]] std::string plain(const std::string& cell, NumberKind kind) const;

 private:
  [[nodiscard]] char decimal_mark_in(const std::string& number, NumberKind kind) const;
  [[nodiscard]] char assumed_mark_in(const std::string& number, NumberKind kind) const;

  char separator_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
  bool has_bare_count_ = false;
};

}  // namespace xsim
