#include "sim/config/spreadsheet.hpp"

#include <csv.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/core/arithmetic.hpp"
#include "sim/core/text.hpp"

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
    cell = lower(cell.starts_with("\xEF\xBB\xBF") ? cell.substr(3) : cell);
    std::ranges::replace(cell, ' ', '_');
  }
  return cells;
}

Sheet find_header(InputFile& file, const Cells& key_columns) {
  while (const std::optional<std::string_view> line = next_csv_line(file)) {
    for (const char separator : {',', ';', '\t'}) {
      const Cells columns = as_columns(cells_of(*line, separator));
      if (columns.size() > 1 && std::ranges::find_first_of(columns, key_columns) != columns.end())
        return {file.where(), columns, {}, separator};
    }
  }
  throw InputError({file.name()},
                   "no line is a header with the column " + quote(key_columns.front()));
}

bool looks_numeric(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.,eE+-") == std::string::npos;
}

/// Drops the spaces, of any kind, that stand before a group of three digits.
std::string without_spaces(std::string text) {
  constexpr std::size_t longest_number = 400;
  if (text.size() > longest_number) return text;
  for (const std::string_view space : {" ", "\xC2\xA0", "\xE2\x80\xAF"}) {
    for (auto at = text.find(space); at != std::string::npos; at = text.find(space, at + 1)) {
      const std::size_t group = at + space.size();
      if (std::min(text.find_first_not_of("0123456789", group), text.size()) == group + 3)
        text.erase(at, space.size());
    }
  }
  return text;
}

/// Whether `mark` stands between groups of three digits, as in 12,345.6.
bool marks_thousands(std::string_view number, char mark) {
  const std::string_view whole = number.substr(0, number.find(mark == ',' ? '.' : ','));
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole.front() == '0' || (whole.size() - first) % 4 != 0)
    return false;
  for (std::size_t i = first; i < whole.size(); ++i) {
    if ((whole[i] == mark) != ((i - first) % 4 == 0)) return false;
  }
  return true;
}

}  // namespace

bool Sheet::has(std::string_view column) const { return std::ranges::count(columns, column) > 0; }

std::string Sheet::cell(const SheetRow& row, std::string_view column) const {
  const auto found = std::ranges::find(columns, column);
  return found == columns.end() ? "" : row.cells[found - columns.begin()];
}

bool Sheet::has_decimal_commas(std::string_view column) const {
  std::size_t numbers = 0;
  std::size_t commas = 0;
  for (const SheetRow& row : rows) {
    const std::string number = without_spaces(cell(row, column));
    if (!looks_numeric(number)) continue;
    ++numbers;
    const std::size_t last = number.find_last_of(".,");
    if (last == std::string::npos) continue;
    if (!marks_thousands(number, number[last])) return number[last] == ',';
    if (number[last] == ',') ++commas;
  }
  // Every mark has three digits after it, so it could be either kind.
  return commas > 0 && (separator == ';' || commas == numbers);
}

Sheet read_sheet(const std::string& path, const std::vector<std::string>& key_columns) {
  InputFile file(path, largest_text_file);
  Sheet sheet = find_header(file, key_columns);
  std::set<std::string_view> named;
  for (const std::string& column : sheet.columns) {
    if (!column.empty() && !named.insert(column).second)
      throw InputError(sheet.where, "two columns are named " + quote(column));
  }
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  RecordParser parser(sheet.separator);
  std::optional<Location> begun;
  while (const std::optional<std::string_view> line = next_csv_line(file)) {
    const Location where = begun.value_or(file.where());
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
    check_table_size(sheet.rows.size() + 1, sheet.columns.size(), where);
    cells->resize(sheet.columns.size());
    sheet.rows.push_back({where, std::move(*cells)});
  }
  if (begun) throw InputError(*begun, "a quote opens here and is never closed");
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

std::string plain_number(const std::string& cell, bool has_decimal_commas) {
  std::string number = without_spaces(cell);
  if (!looks_numeric(number)) return cell;
  const char thousands = has_decimal_commas ? '.' : ',';
  if (marks_thousands(number, thousands)) std::erase(number, thousands);
  std::ranges::replace(number, ',', '.');
  // A column with empty cells is often saved as 1.0 and 0.0.
  const std::size_t last = number.find_last_not_of('0');
  if (last != std::string::npos && last > 0 && last == number.find('.')) number.resize(last);
  return number;
}

}  // namespace xsim
