#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/input_file.hpp"
#include "sim/input/omissions.hpp"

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
  /// Without blank rows, comments and repeats of the header.
  std::vector<SheetRow> rows;
  char separator = ',';
  Omissions omissions{};

  [[nodiscard]] bool has(std::string_view column) const;
  /// Empty if there is no such column.
  [[nodiscard]] std::string cell(const SheetRow& row, std::string_view column) const;
};

/// The header is the first line with one of `key_columns`; the lines above it are titles.
Sheet read_sheet(const std::string& path, const std::vector<std::string>& key_columns);

/// The same in two steps, for a file of any size. `take` returns whether it wants more rows.
Sheet read_header(InputFile& file, const std::vector<std::string>& key_columns);
void scan_rows(InputFile& file, Sheet& sheet, const std::function<bool(SheetRow&)>& take);

/// `InputFile::next_line`, within the limit of a CSV file's line.
std::optional<std::string_view> next_csv_line(InputFile& file);
/// Throws InputError if a table of this size is past the limits.
void check_table_size(std::size_t rows, std::size_t columns, const Location& where);

/// The trimmed cells of a record that lies on one line; none if a quote stays open.
std::vector<std::string> cells_of(std::string_view line, char separator);

/// What a spreadsheet saves for a formula that failed or a column that is too narrow: #REF!, ###.
bool is_spreadsheet_error(std::string_view cell);
/// Throws ValueError for such a cell.
void refuse_spreadsheet_error(std::string_view cell);
/// A line that starts with #, unless its first cell is such an error.
bool is_csv_comment(std::string_view line);
/// What spreadsheets write before a row of sums.
bool is_total_label(std::string_view cell);
/// Warns of a label, such as Sum, that may name either an op or a summary row.
void note_summary_label(std::string_view cell, const Location& where, Omissions& omissions);
/// Whether a line holds more than separators, or Excel's `sep=;`.
bool has_csv_content(std::string_view line);

}  // namespace xsim
