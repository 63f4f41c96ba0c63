#pragma once

#include <string>
#include <vector>

#include "sim/base/error.hpp"

namespace xsim {

/// The warnings about what a reader left out of a file. Past ten lines, the rest are only counted.
class Omissions {
 public:
  /// `reason` follows "is skipped", as in "as a title".
  void skip_line(const Location& where, std::string_view text, std::string_view reason);
  /// A line that starts with # is named only if it could be a row.
  void skip_comment(const Location& where, std::string_view line);
  void add(const Location& where, const std::string& text);

  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  std::vector<std::string> named_;
  std::size_t unnamed_ = 0;
  Location first_unnamed_;
};

/// `FILE:LINE: ignoring the columns "a", "b"`; `columns` are as they are to be shown.
std::string ignored_columns_warning(const Location& header, std::vector<std::string> columns);

}  // namespace xsim
