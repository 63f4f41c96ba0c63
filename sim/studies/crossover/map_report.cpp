#include "sim/studies/crossover/map_report.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

/// Calls `visit(x, y, cell)`, row by row.
template <class Visit>
void for_each_cell(const WinnerMap& map, Visit visit) {
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    for (std::size_t column = 0; column < map.columns.size(); ++column)
      visit(map.columns[column], map.rows[row], map.cells[row][column]);
  }
}

std::vector<std::string> tied_names(const WinnerMap& map, const WinnerMap::Cell& cell) {
  std::vector<std::string> names;
  names.reserve(cell.ties_with.size());
  for (const std::size_t each : cell.ties_with) names.push_back(map.names[each]);
  return names;
}

Fields cell_fields(const WinnerMap& map, Count x, Count y, const WinnerMap::Cell& cell) {
  return {{"at", x},
          {"second_at", y},
          {"name", cell.winner ? FieldValue(map.names[*cell.winner]) : FieldValue()},
          {"gain", cell.gain ? FieldValue(*cell.gain) : FieldValue()},
          {"simulated", cell.is_simulated}};
}

/// The smallest rectangle around a winner's cells.
struct Extent {
  Count cells = 0;
  std::array<Count, 2> low{INT64_MAX, INT64_MAX};
  std::array<Count, 2> high{};
};

std::map<std::size_t, Extent> extents_of(const WinnerMap& map) {
  std::map<std::size_t, Extent> extents;
  for_each_cell(map, [&](Count x, Count y, const WinnerMap::Cell& cell) {
    if (!cell.winner) return;
    Extent& extent = extents[*cell.winner];
    ++extent.cells;
    extent.low = {std::min(extent.low[0], x), std::min(extent.low[1], y)};
    extent.high = {std::max(extent.high[0], x), std::max(extent.high[1], y)};
  });
  return extents;
}

}  // namespace

std::vector<std::string> map_sentences(const Findings& found) {
  const WinnerMap& map = found.map.value();
  const Count cells = std::ssize(map.rows) * std::ssize(map.columns);
  std::vector<std::string> sentences;
  for (const auto& [winner, extent] : extents_of(map)) {
    std::vector<std::string> bounds;
    for (std::size_t i = 0; i < 2; ++i) {
      const Axis& axis = i == 0 ? found.axis : map.row_axis;
      const std::vector<Count>& values = i == 0 ? map.columns : map.rows;
      if (extent.low[i] > values.front()) bounds.push_back("below " + axis.place(extent.low[i]));
      if (extent.high[i] < values.back()) bounds.push_back("above " + axis.place(extent.high[i]));
    }
    sentences.push_back(
        extent.cells == cells
            ? map.names[winner] + " is best throughout."
            : fmt::format("{} is best at {} of the {} points{}{}.", map.names[winner], extent.cells,
                          cells, bounds.empty() ? "" : ", and never ", fmt::join(bounds, " or ")));
  }
  std::ranges::copy(map.obstacles, std::back_inserter(sentences));
  return sentences;
}

Json map_json(const WinnerMap& map) {
  Json cells = Json::array();
  for_each_cell(map, [&](Count x, Count y, const WinnerMap::Cell& cell) {
    cells.emplace_back(to_json(cell_fields(map, x, y, cell)))["ties_with"] = tied_names(map, cell);
  });
  return cells;
}

void write_map_table(const Findings& found, std::ostream& out) {
  const WinnerMap& map = found.map.value();
  out << fmt::format(
      "{} on {}: the best by {}\n{} runs across, and {} down\n\n", printable(found.workload),
      printable(fmt::to_string(fmt::join(map.machines, ", "))), found.objective.words(),
      printable(found.axis.name), printable(map.row_axis.name));
  std::map<std::size_t, std::string> marks;
  std::vector<TextRow> legend;
  for (const auto& [winner, extent] : extents_of(map)) {
    const std::size_t number = marks.size();
    marks[winner] = std::string(1 + number / 26, static_cast<char>('A' + number % 26));
    legend.push_back({marks[winner], printable(map.names[winner])});
  }
  std::vector<TextRow> rows{{""}};
  for (const Count value : map.columns) rows[0].push_back(found.axis.shown(value));
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    TextRow& line = rows.emplace_back(TextRow{map.row_axis.shown(map.rows[row])});
    for (const WinnerMap::Cell& cell : map.cells[row]) {
      const std::string mark = cell.winner ? marks[*cell.winner] : "-";
      line.push_back(cell.ties_with.empty() ? mark : lower(mark));
    }
  }
  write_columns(rows, std::string(rows[0].size(), 'r'), out);
  if (!legend.empty()) write_columns(legend, "ll", out << '\n');
  out << "A small letter ties with another variant. At -, none works.\n\n";
  for (const std::string& sentence : map_sentences(found)) out << printable(sentence) << '\n';
}

void write_map_rows(const Findings& found, std::ostream& out) {
  const WinnerMap& map = found.map.value();
  std::vector<Fields> rows;
  for_each_cell(map, [&](Count x, Count y, const WinnerMap::Cell& cell) {
    Fields& row = rows.emplace_back(cell_fields(map, x, y, cell));
    row.emplace_back("ties_with", fmt::to_string(fmt::join(tied_names(map, cell), "; ")));
    row.emplace_back("metric", std::string(found.objective.info().name));
  });
  write_csv_rows(rows, out);
}

}  // namespace xsim
