#include "sim/report/text_table.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <ostream>
#include <utility>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

std::size_t width_of(std::string_view text) {
  const auto starts_a_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_a_character));
}

}  // namespace

std::string format_percent(double fraction) {
  if (fraction > 0 && fraction < 0.00005) return "<0.01%";
  return fmt::format("{:.{}f}%", 100 * fraction, fraction > 0 && fraction < 0.001 ? 2 : 1);
}

std::string format_plain(double value) {
  return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

std::vector<std::size_t> ops_to_show(const std::vector<double>& weights, bool all_ops) {
  constexpr std::size_t max_rows = 12;
  std::vector<std::size_t> shown(weights.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (all_ops || shown.size() <= max_rows) return shown;
  std::ranges::stable_sort(shown, std::greater(), [&](std::size_t i) { return weights[i]; });
  shown.resize(max_rows - 1);
  std::ranges::sort(shown);
  return shown;
}

void write_columns(const std::vector<TextRow>& rows, std::string_view alignment,
                   std::ostream& out) {
  std::vector<std::size_t> widths(alignment.size());
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(printable(row[i])));
  }
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - width_of(cell), ' ');
      line += alignment[i] == 'r' ? padding + cell : cell + padding;
      line += "  ";
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

void write_wrapped(const std::string& heading, const std::vector<std::string>& items,
                   std::ostream& out) {
  constexpr std::size_t line_width = 96;
  std::string line = heading;
  for (const std::string& item : items) {
    const bool is_first = line.size() == heading.size();
    if (!is_first && line.size() + item.size() > line_width) {
      out << std::exchange(line, std::string(width_of(heading), ' ')) << ",\n";
    } else if (!is_first) {
      line += ", ";
    }
    line += item;
  }
  if (!items.empty()) out << line << '\n';
}

}  // namespace xsim
