#pragma once

#include <optional>
#include <string>
#include <vector>

namespace xsim {

enum class LayerField {
  name,
  m,
  n,
  k,
  height,
  width,
  filter_height,
  filter_width,
  channels,
  filters,
  stride,
  stride_width,
  sparsity
};

/// The field's name in messages.
std::string layer_field_name(LayerField field);

/// Which column of a SCALE-Sim topology holds which field.
struct TopologyColumns {
  /// The field of each column; empty for an ignored column.
  std::vector<std::optional<LayerField>> fields;
  /// Empty if the file has no header.
  std::vector<std::string> headings;
  /// A warning about how the columns were identified; may be empty.
  std::string warning{};

  [[nodiscard]] std::optional<std::size_t> column_of(LayerField field) const;
  [[nodiscard]] std::optional<LayerField> field_of(std::size_t column) const {
    return column < fields.size() ? fields[column] : std::nullopt;
  }
  [[nodiscard]] std::string heading_of(std::size_t column) const {
    return column < headings.size() ? headings[column] : "";
  }
  [[nodiscard]] bool is_gemm() const { return column_of(LayerField::m).has_value(); }
};

/// The columns that a header names, or that a first layer implies; none for a title. Throws
/// ValueError if headings and positions disagree and neither settles it.
std::optional<TopologyColumns> topology_columns_of(const std::vector<std::string>& cells);

}  // namespace xsim
