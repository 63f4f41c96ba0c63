#include "sim/frontend/import/topology_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

using LayerFields = std::vector<std::optional<LayerField>>;

struct FieldHeadings {
  std::string_view name;
  /// In lower case, and with only their letters and digits.
  std::string_view headings;
};

/// In the order of LayerField.
constexpr std::array<FieldHeadings, 13> field_headings{
    {{"name", "name layer layers layername"},
     {"M", "m"},
     {"N", "n"},
     {"K", "k"},
     {"IFMAP height", "ifmapheight ifmaph inputheight height"},
     {"IFMAP width", "ifmapwidth ifmapw inputwidth width"},
     {"filter height", "filterheight filterh kernelheight"},
     {"filter width", "filterwidth filterw kernelwidth"},
     {"channels", "channels channel numchannels inchannels inputchannels"},
     {"filters", "numfilter numfilters filters numberoffilters outchannels outputchannels"},
     {"stride", "stride strides strideheight strideh"},
     {"stride width", "stridewidth stridew"},
     {"sparsity", "sparsity"}}};

// SCALE-Sim's order, after the name.
constexpr std::array gemm_sizes{LayerField::m, LayerField::n, LayerField::k};
constexpr std::array conv_sizes{
    LayerField::height,   LayerField::width,   LayerField::filter_height, LayerField::filter_width,
    LayerField::channels, LayerField::filters, LayerField::stride};

std::optional<LayerField> field_headed(const std::string& heading) {
  std::string word = lower(heading.substr(0, heading.find(" #")));
  std::erase_if(word,
                [](char each) { return (each < 'a' || each > 'z') && (each < '0' || each > '9'); });
  for (std::size_t i = 0; i < field_headings.size(); ++i) {
    if (std::ranges::count(split(field_headings.at(i).headings, " "), word) > 0)
      return static_cast<LayerField>(i);
  }
  return word.starts_with("spars") ? std::optional(LayerField::sparsity) : std::nullopt;
}

bool starts_with_digit(const std::string& cell) {
  const std::size_t first = cell.starts_with('+') ? 1 : 0;
  return cell.size() > first && cell[first] >= '0' && cell[first] <= '9';
}

std::string in_words(std::span<const LayerField> sizes) {
  std::string words = "name";
  for (const LayerField field : sizes) words += ", " + layer_field_name(field);
  return words;
}

LayerFields by_position(std::span<const LayerField> sizes) {
  LayerFields fields{LayerField::name};
  fields.insert(fields.end(), sizes.begin(), sizes.end());
  return fields;
}

/// Assigns each optional field to the first unassigned column with its heading.
void add_optional_fields(const LayerFields& headed, TopologyColumns& columns) {
  columns.fields.resize(headed.size());
  for (std::size_t i = 0; i < headed.size(); ++i) {
    const bool is_optional = headed[i] == LayerField::name || headed[i] == LayerField::sparsity ||
                             (headed[i] == LayerField::stride_width && !columns.is_gemm());
    if (is_optional && !columns.fields[i] && std::ranges::count(columns.fields, headed[i]) == 0)
      columns.fields[i] = headed[i];
  }
  if (!columns.fields.front() && !columns.column_of(LayerField::name))
    columns.fields.front() = LayerField::name;
}

/// None unless each size has exactly one heading.
std::optional<TopologyColumns> by_heading(std::span<const LayerField> sizes,
                                          const LayerFields& headed,
                                          const std::vector<std::string>& headings) {
  TopologyColumns columns{LayerFields(headed.size()), headings};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (std::ranges::count(headed, std::optional(sizes[i])) != 1) return std::nullopt;
    const auto column = static_cast<std::size_t>(
        std::ranges::find(headed, std::optional(sizes[i])) - headed.begin());
    columns.fields[column] = sizes[i];
    if (column != i + 1) {
      columns.warning =
          "the columns are read by their headings; SCALE-Sim would take them as " + in_words(sizes);
    }
  }
  add_optional_fields(headed, columns);
  return columns;
}

/// SCALE-Sim's own files have "IFMAP Width" twice, so a repeated heading says nothing.
TopologyColumns by_position_under(std::span<const LayerField> sizes, const LayerFields& headed,
                                  const std::vector<std::string>& headings) {
  TopologyColumns columns{by_position(sizes), headings};
  for (std::size_t i = 1; i < headed.size(); ++i) {
    const std::optional<LayerField> field = headed[i];
    const bool is_of_size = i <= sizes.size();
    if (!field && is_of_size)
      columns.warning = fmt::format("the heading {} is unknown, so the columns are taken as {}",
                                    quote(headings[i]), in_words(sizes));
    if (!field || std::ranges::count(headed, field) > 1) continue;
    if (is_of_size ? *field != sizes[i - 1] : std::ranges::count(sizes, *field) > 0) {
      throw ValueError(fmt::format(
          "{} is column {}, and not every size has a known heading; name or order the columns {}",
          quote(headings[i]), i + 1, in_words(sizes)));
    }
  }
  add_optional_fields(headed, columns);
  return columns;
}

}  // namespace

std::string layer_field_name(LayerField field) {
  return std::string(field_headings.at(static_cast<std::size_t>(field)).name);
}

std::optional<std::size_t> TopologyColumns::column_of(LayerField field) const {
  const auto found = std::ranges::find(fields, std::optional(field));
  if (found == fields.end()) return std::nullopt;
  return static_cast<std::size_t>(found - fields.begin());
}

std::optional<TopologyColumns> topology_columns_of(const std::vector<std::string>& cells) {
  const bool fits_conv = cells.size() > conv_sizes.size();
  if (cells.size() > gemm_sizes.size() &&
      std::count_if(cells.begin() + 1, cells.begin() + 4, starts_with_digit) >= 2) {
    if (fits_conv) return TopologyColumns{by_position(conv_sizes), {}};
    if (cells.size() <= 5) return TopologyColumns{by_position(gemm_sizes), {}};
    return std::nullopt;
  }
  LayerFields headed;
  std::ranges::transform(cells, std::back_inserter(headed), field_headed);
  // Among a convolution's headings, M, N and K stand for other things, such as the filters.
  const bool starts_as_gemm = headed.size() > gemm_sizes.size() &&
                              std::ranges::equal(gemm_sizes, std::span(headed).subspan(1, 3));
  const bool is_gemm_too = by_heading(gemm_sizes, headed, cells).has_value();
  if (starts_as_gemm ||
      (fits_conv && (!is_gemm_too || headed[conv_sizes.size()] == LayerField::stride))) {
    for (std::size_t i = starts_as_gemm ? 4 : 0; i < headed.size(); ++i) {
      if (std::ranges::count(gemm_sizes, headed[i]) > 0) headed[i].reset();
    }
  }
  if (auto columns = by_heading(conv_sizes, headed, cells)) return columns;
  if (auto columns = by_heading(gemm_sizes, headed, cells)) return columns;
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  if (fits_conv && std::ranges::count_if(cells, is_filled) >= std::ssize(conv_sizes))
    return by_position_under(conv_sizes, headed, cells);
  return std::nullopt;
}

}  // namespace xsim
