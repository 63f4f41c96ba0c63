#include "sim/input/spreadsheet.hpp"

#include <csv.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/base/arithmetic.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

using Cells = std::vector<std::string>;

class RecordParser {
 public:
  explicit RecordParser(char separator) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_space_func(&parser_, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  }
  RecordParser(const RecordParser&) = delete;
  RecordParser& operator=(const RecordParser&) = delete;
  ~RecordParser() { csv_free(&parser_); }

  /// The record that ends with this line; none while a quoted cell goes on.
  std::optional<Cells> feed(std::string_view line) {
    std::string text(line);
    std::erase(text, '\r');
    text += '\n';
    if (csv_parse(&parser_, text.data(), text.size(), end_cell, end_record, this) != text.size())
      throw std::bad_alloc();
    if (!std::exchange(is_complete_, false)) return std::nullopt;
    return std::exchange(cells_, {});
  }

 private:
  static void end_cell(void* text, std::size_t size, void* self) {
    static_cast<RecordParser*>(self)->cells_.emplace_back(
        trim({static_cast<const char*>(text), size}));
  }
  static void end_record(int /*ending*/, void* self) {
    static_cast<RecordParser*>(self)->is_complete_ = true;
  }

  csv_parser parser_{};
  Cells cells_;
  bool is_complete_ = false;
};

Cells as_columns(Cells cells) {
  for (std::string& cell : cells) {
    // Files that were joined end to end keep their byte-order marks.
    cell = lower(trim(with_plain_spaces(cell.starts_with("\xEF\xBB\xBF") ? cell.substr(3) : cell)));
    std::ranges::replace(cell, ' ', '_');
  }
  // NumPy writes a header as a comment.
  if (!cells.empty() && cells.front().starts_with("#_")) cells.front().erase(0, 2);
  return cells;
}

Sheet find_header(InputFile& file, const Cells& key_columns) {
  Omissions omissions;
  while (const std::optional<std::string_view> line = next_csv_line(file)) {
    for (const char separator : {',', ';', '\t'}) {
      const Cells columns = as_columns(cells_of(*line, separator));
      if (columns.size() > 1 && std::ranges::find_first_of(columns, key_columns) != columns.end())
        return {file.where(), columns, {}, separator, std::move(omissions)};
    }
    if (is_csv_comment(*line)) {
      omissions.skip_comment(file.where(), *line);
    } else if (has_csv_content(*line)) {
      omissions.skip_line(file.where(), *line, "as a title, since it stands above the header");
    }
  }
  throw InputError({file.name()},
                   "no line is a header with the column " + quote(key_columns.front()));
}

}  // namespace

bool Sheet::has(std::string_view column) const { return std::ranges::count(columns, column) > 0; }

std::string Sheet::cell(const SheetRow& row, std::string_view column) const {
  const auto found = std::ranges::find(columns, column);
  return found == columns.end() ? "" : row.cells[found - columns.begin()];
}

Sheet read_header(InputFile& file, const std::vector<std::string>& key_columns) {
  Sheet sheet = find_header(file, key_columns);
  std::set<std::string_view> named;
  for (const std::string& column : sheet.columns) {
    if (!column.empty() && !named.insert(column).second)
      throw InputError(sheet.where, "two columns are named " + quote(column));
  }
  return sheet;
}

void scan_rows(InputFile& file, Sheet& sheet, const std::function<bool(SheetRow&)>& take) {
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  RecordParser parser(sheet.separator);
  std::optional<Location> begun;
  while (const std::optional<std::string_view> line = next_csv_line(file)) {
    const Location where = begun.value_or(file.where());
    if (!begun && is_csv_comment(*line)) {
      sheet.omissions.skip_comment(where, *line);
      continue;
    }
    std::optional<Cells> cells = parser.feed(*line);
    begun = cells ? std::nullopt : std::optional(where);
    if (!cells || std::ranges::all_of(*cells, is_empty) || as_columns(*cells) == sheet.columns)
      continue;
    while (cells->size() > sheet.columns.size() && cells->back().empty()) cells->pop_back();
    if (cells->size() > sheet.columns.size()) {
      throw InputError(where, "the row has " + std::to_string(cells->size()) +
                                  " cells and the header " + std::to_string(sheet.columns.size()) +
                                  "; put a cell that holds the separator in quotes");
    }
    cells->resize(sheet.columns.size());
    if (SheetRow row{where, std::move(*cells)}; !take(row)) return;
  }
  if (begun) throw InputError(*begun, "a quote opens here and is never closed");
}

Sheet read_sheet(const std::string& path, const std::vector<std::string>& key_columns) {
  InputFile file(path, largest_text_file);
  Sheet sheet = read_header(file, key_columns);
  scan_rows(file, sheet, [&](SheetRow& row) {
    check_table_size(sheet.rows.size() + 1, sheet.columns.size(), row.where);
    sheet.rows.push_back(std::move(row));
    return true;
  });
  return sheet;
}

std::optional<std::string_view> next_csv_line(InputFile& file) {
  const std::optional<std::string_view> line = file.next_line();
  if (line && std::ssize(*line) > 64 * KiB)
    throw InputError(file.where(), "the line is longer than 64 KiB");
  return line;
}

void check_table_size(std::size_t rows, std::size_t columns, const Location& where) {
  if (rows > 100'000) throw InputError(where, "the table has over 100,000 rows");
  if (rows * columns > 4'000'000) throw InputError(where, "the table has over 4,000,000 cells");
}

Cells cells_of(std::string_view line, char separator) {
  return RecordParser(separator).feed(line).value_or(Cells());
}

bool is_spreadsheet_error(std::string_view cell) {
  if (!cell.starts_with('#')) return false;
  if (cell == "#N/A" || cell == "#NV") return true;
  if (cell.size() > 2 && cell.find_first_not_of('#') == std::string::npos) return true;
  // The names differ from one language to another, and all are in capitals.
  return cell.size() > 3 && (cell.ends_with('!') || cell.ends_with('?')) &&
         cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string::npos;
}

void refuse_spreadsheet_error(std::string_view cell) {
  if (is_spreadsheet_error(cell))
    throw ValueError(quote(cell) + " is a spreadsheet's error; mend the cell and save it again");
}

bool is_csv_comment(std::string_view line) {
  line = trim(line);
  const std::size_t first_end = line.find_first_of(",;\t");
  return line.starts_with('#') &&
         (first_end == std::string::npos || !is_spreadsheet_error(trim(line.substr(0, first_end))));
}

bool is_total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  const std::string label = lower(trim(cell));
  return label == "total" || label == "totals" || label == "subtotal" || label == "grand total";
}

void note_summary_label(std::string_view cell, const Location& where, Omissions& omissions) {
  const std::string label = lower(cell);
  if (label == "sum" || label == "average" || label == "mean")
    omissions.add(where, "this row runs, but is named like a row of totals");
}

bool has_csv_content(std::string_view line) {
  return line.find_first_not_of(",;\t\r \"") != std::string::npos &&
         (!line.starts_with("sep=") || line.size() != 5);
}

}  // namespace xsim
