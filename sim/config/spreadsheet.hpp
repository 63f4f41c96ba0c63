#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/core/input_file.hpp"

namespace xsim {

struct SheetRow {
  Location where;
  /// One for each column, trimmed.
  std::vector<std::string> cells;
};

/// A CSV file as a spreadsheet saves it.
struct Sheet {
  /// The header's line.
  Location where;
  /// In lower case, with underscores for spaces.
  std::vector<std::string> columns;
  /// Without blank rows and repeats of the header.
  std::vector<SheetRow> rows;
  char separator = ',';

  [[nodiscard]] bool has(std::string_view column) const;
  /// Empty if there is no such column.
  [[nodiscard]] std::string cell(const SheetRow& row, std::string_view column) const;
  /// Judged from the numbers in `column`.
  [[nodiscard]] bool has_decimal_commas(std::string_view column) const;
};

/// The header is the first line with one of `key_columns`; the lines above it are titles.
Sheet read_sheet(const std::string& path, const std::vector<std::string>& key_columns);

/// `InputFile::next_line`, within the limit of a CSV file's line.
std::optional<std::string_view> next_csv_line(InputFile& file);
/// Throws InputError if a table of this size is past the limits.
void check_table_size(std::size_t rows, std::size_t columns, const Location& where);

/// The trimmed cells of a record that lies on one line; none if a quote stays open.
std::vector<std::string> cells_of(std::string_view line, char separator);

/// A number with a decimal point and no thousands marks. Other text is returned as it is.
std::string plain_number(const std::string& cell, bool has_decimal_commas);

}  // namespace xsim
