#include "sim/input/sheet_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

constexpr char unknown_mark = '\0';

char other_mark(char mark) { return mark == ',' ? '.' : ','; }

bool is_marked_number(std::string_view text) {
  return text.find_first_not_of("0123456789.,eE+-") == std::string::npos &&
         text.find_first_of(".,") != std::string::npos &&
         text.find_first_of("0123456789") != std::string::npos;
}

/// Drops a number's plus sign, and the spaces of any kind that stand before three of its digits.
std::string compact_number(const std::string& cell) {
  constexpr std::size_t longest_number = 400;
  if (cell.size() > longest_number) return cell;
  std::string text(trim(with_plain_spaces(cell)));
  if (text.find_first_not_of("0123456789.,eE+- ") != std::string::npos) return cell;
  if (text.starts_with('+')) text.erase(0, 1);
  for (auto at = text.find(' '); at != std::string::npos; at = text.find(' ', at + 1)) {
    if (std::min(text.find_first_not_of("0123456789", at + 1), text.size()) == at + 4)
      text.erase(at, 1);
  }
  return text;
}

/// Whether `mark` stands between groups of three digits, as in 12,345.6.
bool marks_thousands(std::string_view number, char mark) {
  const std::string_view whole = number.substr(0, number.find(other_mark(mark)));
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole.front() == '0' || (whole.size() - first) % 4 != 0 ||
      whole.find_first_of("eE") != std::string::npos)
    return false;
  for (std::size_t i = first; i < whole.size(); ++i) {
    if ((whole[i] == mark) != ((i - first) % 4 == 0)) return false;
  }
  return true;
}

}  // namespace

/// The decimal mark, if the number alone determines it; else `unknown_mark`.
char NumberFormat::decimal_mark_in(const std::string& number, NumberKind kind) const {
  const char last = number[number.find_last_of(".,")];
  if (!marks_thousands(number, last)) return last;
  if (std::ranges::count(number, last) > 1) return other_mark(last);
  // Between commas, a count such as 1.500 is more likely a mistake than 1500.
  const bool may_group = last == ',' || separator_ != ',';
  return kind == NumberKind::count && may_group && !number.ends_with("000") ? other_mark(last)
                                                                            : unknown_mark;
}

/// For a number with one mark and three digits after it.
char NumberFormat::assumed_mark_in(const std::string& number, NumberKind kind) const {
  if (is_known()) return has_decimal_comma_ ? ',' : '.';
  if (has_decimal_point_) return unknown_mark;
  // Assume a program that prints all its numbers with three decimals.
  if (separator_ == ',' && !has_bare_count_ && number.ends_with(".000")) return '.';
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  const char usual = separator_ == ';' ? ',' : '.';
  // So a count's mark must be the thousands mark, and a measure's the decimal mark.
  const bool has_usual = number.find(usual) != std::string::npos;
  return has_usual == (kind == NumberKind::measure) ? usual : unknown_mark;
}

void NumberFormat::learn(const std::string& cell, NumberKind kind) {
  const std::string number = compact_number(cell);
  if (!is_marked_number(number)) {
    has_bare_count_ |= kind == NumberKind::count && !number.empty() &&
                       number.find_first_not_of("0123456789") == std::string::npos;
    return;
  }
  const char mark = decimal_mark_in(number, kind);
  has_decimal_point_ |= mark == '.';
  has_decimal_comma_ |= mark == ',';
}

std::string NumberFormat::plain(const std::string& cell, NumberKind kind) const {
  std::string number = compact_number(cell);
  if (!is_marked_number(number)) return number;
  char decimal = decimal_mark_in(number, kind);
  if (decimal == unknown_mark) decimal = assumed_mark_in(number, kind);
  if (decimal == unknown_mark) {
    const std::size_t mark = number.find_first_of(".,");
    throw ValueError(fmt::format(
        "{0} is ambiguous: its mark could stand for thousands or for decimals; write {1}{2} or "
        "{1}.{2}0",
        quote(cell), number.substr(0, mark), number.substr(mark + 1)));
  }
  if (marks_thousands(number, other_mark(decimal))) std::erase(number, other_mark(decimal));
  std::ranges::replace(number, ',', '.');
  // A column with empty cells is often saved as 1.0 and 0.0.
  const std::size_t last = number.find_last_not_of('0');
  if (last != std::string::npos && last > 0 && last == number.find('.')) number.resize(last);
  return number;
}

}  // namespace xsim
