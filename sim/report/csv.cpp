#include "sim/report/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "sim/report/report.hpp"

namespace xsim {
namespace {

std::string text_cell(std::string text) {
  // A spreadsheet would run these as formulas.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

struct Cell {
  std::string operator()(std::monostate /*null*/) const { return ""; }
  std::string operator()(const std::string& text) const { return text_cell(text); }
  std::string operator()(const auto& number) const { return fmt::format("{}", number); }
};

}  // namespace

void write_csv_line(const std::vector<FieldValue>& values, std::ostream& out) {
  std::vector<std::string> cells;
  cells.reserve(values.size());
  for (const FieldValue& value : values) cells.push_back(std::visit(Cell{}, value));
  out << fmt::format("{}\n", fmt::join(cells, ","));
}

void write_csv_rows(const std::vector<Fields>& rows, std::ostream& out) {
  std::vector<std::string> columns;
  for (const Fields& row : rows) {
    for (const auto& field : row) {
      if (std::ranges::find(columns, field.first) == columns.end()) columns.push_back(field.first);
    }
  }
  std::vector<FieldValue> values(columns.begin(), columns.end());
  write_csv_line(values, out);
  for (const Fields& row : rows) {
    std::ranges::transform(columns, values.begin(), [&](const std::string& column) {
      const auto found = std::ranges::find(row, column, &Fields::value_type::first);
      return found == row.end() ? FieldValue() : found->second;
    });
    write_csv_line(values, out);
  }
}

std::vector<Fields> csv_rows(const RunResult& result) {
  std::vector<Fields> rows;
  rows.reserve(result.ops.size() + 1);
  for (const OpResult& op : result.ops) rows.push_back(op_fields(op));
  Fields& total = rows.emplace_back(Fields{{"name", std::string("total")}});
  std::ranges::copy(total_fields(result), std::back_inserter(total));
  if (result.llm) {
    std::ranges::copy(llm_fields(*result.llm), std::back_inserter(total));
    std::ranges::copy(llm_interval_fields(*result.llm), std::back_inserter(total));
  }
  for (const ComponentResult& component : result.components) {
    for (const auto& [name, value] : component.ratios)
      total.emplace_back(component.name + '.' + name, value);
  }
  return rows;
}

void write_csv(const RunResult& result, std::ostream& out) {
  write_csv_rows(csv_rows(result), out);
}

}  // namespace xsim
