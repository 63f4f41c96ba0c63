// SCALE-Sim's topology files: a header, and then a layer on each line.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/input_file.hpp"
#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/frontend/import/importers.hpp"
#include "sim/frontend/import/topology_columns.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/sheet_numbers.hpp"
#include "sim/input/spreadsheet.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

using Cells = std::vector<std::string>;

struct TopologyKeys {
  Node file;
  bool rounds_up = false;
};

const Schema<TopologyKeys>& topology_schema() {
  static const auto keys =
      Schema<TopologyKeys>()
          .required("file", &TopologyKeys::file, accepts::node("a path"), "The .csv file.")
          .optional("round_up", &TopologyKeys::rounds_up, accepts::flag(), "false",
                    "A window that hangs over the input's edge makes an output, as in SCALE-Sim.");
  return keys;
}

Cells filled_cells(std::string_view line, char separator) {
  Cells cells = cells_of(line, separator);
  for (std::string& cell : cells) {
    if (cell.starts_with("\xEF\xBB\xBF")) cell.erase(0, 3);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

char separator_of(const std::string& line) {
  return std::ranges::max({',', ';', '\t'}, {},
                          [&](char separator) { return filled_cells(line, separator).size(); });
}

/// Strips a trailing comment: a # with a space on both sides and no quote before it.
std::string without_remark(std::string line) {
  const std::size_t mark = line.find(" # ");
  if (mark < line.find('"') && !is_csv_comment(line) && mark != std::string::npos)
    line.resize(mark);
  return line;
}

/// Sorts a file's lines into its header, its layers, and what is skipped.
class TopologyLines {
 public:
  void take(std::string_view whole_line, const Location& where) {
    const std::string line = without_remark(with_plain_spaces(whole_line));
    if (!has_csv_content(line) || (!columns && take_header(line, where))) return;
    if (has_commented_header_ && layers.empty() && !is_csv_comment(line)) {
      TopologyLines plain;
      if (plain.take_header(line, where)) return static_cast<void>(take_header(line, where));
    }
    if (is_csv_comment(line)) return omissions.skip_comment(where, line);
    if (!columns) return omissions.skip_line(where, line, "as a title");
    Cells cells = filled_cells(line, separator);
    if (std::ranges::count(line, '"') % 2 != 0 && cells.empty())
      throw InputError(where, "a quote opens here and is never closed");
    if (cells.empty() || cells == columns->headings) return;
    drop_comment(*columns, cells);
    if (cells.size() == 1 && filled_cells(line, separator_of(line)).size() > 3 &&
        separator_of(line) != separator)
      throw InputError(where, "this line has other separators than the header");
    if (cells.size() <= 1) return omissions.skip_line(where, line, "as a title");
    const std::size_t name = columns->column_of(LayerField::name).value_or(0);
    if (is_total_label(cells[0]) || (name < cells.size() && is_total_label(cells[name])))
      return omissions.skip_line(where, line, "as a row of totals");
    cell_count_ += cells.size();
    layers.push_back({where, std::move(cells)});
    check_table_size(layers.size(), cell_count_ / layers.size(), where);
  }

  std::optional<TopologyColumns> columns;
  Location header;
  char separator = ',';
  std::vector<SheetRow> layers;
  Omissions omissions;

 private:
  /// Without a header, the first layer determines the column layout.
  bool take_header(const std::string& line, const Location& where) {
    separator = separator_of(line);
    const Cells cells = filled_cells(line, separator);
    const bool is_comment = is_csv_comment(line);
    // A header may itself be written as a comment, but so may a sentence with many commas.
    if (is_comment && cells.size() >= 8 && lower(line).find("filter") == std::string::npos)
      return false;
    columns = topology_columns_of(cells);
    if (columns && columns->headings.empty() && is_comment) columns.reset();
    header = where;
    has_commented_header_ = is_comment;
    return columns && !columns->headings.empty();
  }

  /// Strips a # comment from a row. In the name column or an ignored column, # is ordinary text.
  static void drop_comment(const TopologyColumns& layout, Cells& cells) {
    for (std::size_t i = 1; i < cells.size(); ++i) {
      const std::size_t mark = cells[i].find('#');
      const std::optional<LayerField> field = layout.field_of(i);
      const bool is_text = field ? field == LayerField::name : !layout.heading_of(i).empty();
      if (mark == std::string::npos || is_text || is_spreadsheet_error(cells[i])) continue;
      cells[i] = std::string(trim(std::string_view(cells[i]).substr(0, mark)));
      cells.resize(i + 1);
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
  }

  std::size_t cell_count_ = 0;
  /// A header written as a comment is replaced by a later plain header.
  bool has_commented_header_ = false;
};

/// Turns the rows of layers into ops.
class LayerReader {
 public:
  LayerReader(const TopologyColumns& columns, const TopologyLines& lines, bool rounds_up)
      : columns_(&columns), numbers_(lines.separator), rounds_up_(rounds_up) {
    for (const SheetRow& row : lines.layers) {
      for (std::size_t i = 0; i < row.cells.size(); ++i) {
        const std::optional<LayerField> field = columns.field_of(i);
        if (field && field != LayerField::name) numbers_.learn(row.cells[i], NumberKind::count);
      }
    }
  }

  Node op_of(const SheetRow& row) {
    Node op = Node::map("", row.where);
    for (const auto& [key, field] :
         {std::pair("name", LayerField::name), {"sparsity", LayerField::sparsity}}) {
      if (const std::string text = cell(row, field); !text.empty()) op.set(key, text);
    }
    if (columns_->is_gemm()) {
      op.set("op", "matmul");
      for (const auto& [key, field] :
           {std::pair("m", LayerField::m), {"n", LayerField::n}, {"k", LayerField::k}})
        op.set(key, std::to_string(size(row, field)));
    } else {
      set_convolution(row, op);
    }
    take_further_cells(row, op);
    return op;
  }

  /// The ignored columns that are not empty, formatted for a warning.
  [[nodiscard]] Cells ignored_columns() const {
    Cells shown;
    for (const std::size_t column : ignored_) {
      const std::string heading = columns_->heading_of(column);
      shown.push_back(heading.empty() ? std::to_string(column + 1) : quote(heading));
    }
    return shown;
  }

  /// Warns of the rows that look like a spreadsheet's summary of those above them.
  void note_summaries(const std::vector<SheetRow>& rows, Omissions& omissions) const {
    std::vector<Count> sums;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::vector<Count> own = sizes_of(rows[i]);
      if (i >= 2 && own == sums) {
        omissions.add(rows[i].where,
                      "this runs as a layer, but its sizes are the sums of those above it");
      } else {
        note_summary_label(cell(rows[i], LayerField::name), rows[i].where, omissions);
      }
      sums.resize(own.size());
      std::ranges::transform(sums, own, sums.begin(), std::plus());
    }
  }

 private:
  [[nodiscard]] std::string cell(const SheetRow& row, LayerField field) const {
    const std::optional<std::size_t> column = columns_->column_of(field);
    return column && *column < row.cells.size() ? row.cells[*column] : "";
  }

  [[nodiscard]] Count size(const SheetRow& row, LayerField field) const {
    const std::string text = cell(row, field);
    const std::string name = layer_field_name(field);
    if (text.empty()) throw ValueError(name + " is missing");
    const std::string number = located(row.where, name, [&] {
      refuse_spreadsheet_error(text);
      return numbers_.plain(text, NumberKind::count);
    });
    try {
      return dimension().read(Node::scalar("", number, {}));
    } catch (const ValueError&) {
      throw ValueError(
          fmt::format("{} must be a positive whole number, and it is {}", name, quote(text)));
    }
  }

  [[nodiscard]] std::vector<Count> sizes_of(const SheetRow& row) const {
    std::vector<Count> sizes;
    for (const std::optional<LayerField>& field : columns_->fields) {
      if (field && field != LayerField::name && field != LayerField::sparsity &&
          field != LayerField::stride_width)
        sizes.push_back(size(row, *field));
    }
    return sizes;
  }

  void set_convolution(const SheetRow& row, Node& op) const {
    using enum LayerField;
    const std::array input{size(row, height), size(row, width)};
    const std::array filter{size(row, filter_height), size(row, filter_width)};
    const Count inputs = size(row, channels);
    const Count outputs = size(row, filters);
    const std::array step{size(row, stride),
                          size(row, cell(row, stride_width).empty() ? stride : stride_width)};
    const Count groups = cell(row, name).find("DP") != std::string::npos ? inputs : 1;
    const auto overhang = [&](std::size_t side) {
      const Count rest = input.at(side) - filter.at(side);
      return rounds_up_ && rest > 0 ? round_up(rest, step.at(side)) - rest : 0;
    };
    op.set("op", "conv")
        .set("filter", fmt::format("{}x{}", filter[0], filter[1]))
        .set("padding", fmt::format("0 0 {} {}", overhang(0), overhang(1)))
        .set("height", std::to_string(input[0]))
        .set("width", std::to_string(input[1]))
        .set("channels", std::to_string(inputs))
        .set("filters", std::to_string(product(outputs, groups)))
        .set("groups", std::to_string(groups))
        .set("stride", fmt::format("{}x{}", step[0], step[1]));
  }

  void take_further_cells(const SheetRow& row, Node& op) {
    const std::size_t after_sizes = columns_->is_gemm() ? 4 : 8;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& text = row.cells[i];
      if (text.empty() || columns_->field_of(i)) continue;
      const bool has_heading = !columns_->heading_of(i).empty();
      if (i == after_sizes && op.find("sparsity") == nullptr && is_ratio(text)) {
        op.set("sparsity", text);
      } else if (has_heading || i == 0) {
        ignored_.insert(i);
      } else {
        throw ValueError(
            fmt::format("{} stands in column {}, which has no heading", quote(text), i + 1));
      }
    }
  }

  static bool is_ratio(const std::string& text) {
    return text.find(':') != std::string::npos &&
           text.find_first_not_of("0123456789: ") == std::string::npos;
  }

  const TopologyColumns* columns_;
  NumberFormat numbers_;
  bool rounds_up_;
  std::set<std::size_t> ignored_;
};

}  // namespace

ImportedOps import_topology(const Node& section) {
  const TopologyKeys keys = topology_schema().parse(section, "scalesim");
  const std::string name =
      located(keys.file.where, "scalesim.file", [&] { return keys.file.value(); });
  InputFile file(find_file({"file", {}}, name, keys.file.where), largest_text_file);
  TopologyLines lines;
  while (const std::optional<std::string_view> line = next_csv_line(file))
    located(file.where(), "", [&] { lines.take(*line, file.where()); });
  if (!lines.columns || lines.layers.empty()) {
    throw InputError({file.name(), 1},
                     "no layer was found; a SCALE-Sim topology has the columns name, M, N, K, or "
                     "the eight of a convolution");
  }

  const TopologyColumns& columns = *lines.columns;
  LayerReader reader(columns, lines, keys.rounds_up);
  ImportedOps imported{Node::list("ops", {}, {})};
  for (const SheetRow& row : lines.layers)
    imported.ops.children.push_back(located(row.where, "", [&] { return reader.op_of(row); }));

  reader.note_summaries(lines.layers, lines.omissions);
  imported.warnings = lines.omissions.warnings();
  const auto warn = [&](const Location& where, const std::string& text) {
    imported.warnings.push_back(where.text() + ": " + text);
  };
  if (!columns.warning.empty()) warn(lines.header, columns.warning);
  if (Cells ignored = reader.ignored_columns(); !ignored.empty())
    imported.warnings.push_back(ignored_columns_warning(lines.header, std::move(ignored)));
  if (keys.rounds_up && columns.is_gemm())
    warn(section.find("round_up")->where,
         "rounding up has no effect, since no layer is a convolution");
  return imported;
}

const std::vector<Parameter>& topology_parameters() { return topology_schema().parameters(); }

}  // namespace xsim
