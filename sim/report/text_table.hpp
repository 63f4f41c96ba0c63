#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace xsim {

using TextRow = std::vector<std::string>;

std::string format_percent(double fraction);
/// About three digits, without a unit.
std::string format_plain(double value);
/// The indices of the ops to print, in order: all, or the heaviest that fit a 24-line terminal with
/// a summary.
std::vector<std::size_t> ops_to_show(const std::vector<double>& weights, bool all_ops);

/// Prints aligned columns. `alignment` has an l or an r for each.
void write_columns(const std::vector<TextRow>& rows, std::string_view alignment, std::ostream& out);

/// Prints `items` after `heading`, separated by commas, on as many lines as they need.
void write_wrapped(const std::string& heading, const std::vector<std::string>& items,
                   std::ostream& out);

}  // namespace xsim
