#include "sim/input/omissions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {

void Omissions::skip_line(const Location& where, std::string_view text, std::string_view reason) {
  add(where, fmt::format("{} is skipped {}", quote(trim(text)), reason));
}

void Omissions::skip_comment(const Location& where, std::string_view line) {
  const auto is_number = [](const std::string& cell) {
    return cell.find_first_not_of("0123456789._eE+-#\" ") == std::string::npos &&
           cell.find_first_of("0123456789") != std::string::npos;
  };
  if (std::ranges::any_of(split(with_plain_spaces(line), ",;\t"), is_number))
    skip_line(where, line, "as a comment; to keep it, put its first cell in quotes");
}

void Omissions::add(const Location& where, const std::string& text) {
  constexpr std::size_t max_named = 10;
  if (named_.size() < max_named) {
    named_.push_back(where.text() + ": " + text);
  } else if (unnamed_++ == 0) {
    first_unnamed_ = where;
  }
}

std::vector<std::string> Omissions::warnings() const {
  std::vector<std::string> all = named_;
  if (unnamed_ > 0) {
    all.push_back(fmt::format("{}: further warnings like these, from this line on: {}",
                              first_unnamed_.text(), unnamed_));
  }
  return all;
}

std::string ignored_columns_warning(const Location& header, std::vector<std::string> columns) {
  constexpr std::size_t max_named = 40;
  const std::size_t count = columns.size();
  if (count > max_named) {
    columns.resize(max_named);
    columns.push_back(fmt::format("and {} more", count - max_named));
  }
  return fmt::format("{}: ignoring the column{} {}", header.text(), count > 1 ? "s" : "",
                     fmt::join(columns, ", "));
}

}  // namespace xsim
