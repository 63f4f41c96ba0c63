#include "sim/studies/sweep/grid_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {
namespace {

constexpr std::size_t max_values = 100'000;

struct Amount {
  double number;
  std::string unit;
};

Amount read_amount(std::string_view text) {
  text = trim(text);
  const std::size_t end = std::min(text.find_first_not_of("0123456789._"), text.size());
  if (end == 0) throw ValueError("write a range as FROM..TO, FROM..TO:STEP or FROM..TO:xFACTOR");
  return {parse_number(text.substr(0, end)), std::string(trim(text.substr(end)))};
}

double number_in(const std::string& unit, const Amount& amount) {
  if (equal_but_for_case(unit, amount.unit)) return amount.number;
  const std::string both = lower(unit + ' ' + amount.unit);
  if (both.find("b ") == std::string::npos || !both.ends_with('b'))
    throw ValueError("the ends and the step of a range need the same unit");
  return amount.number * real(parse_bytes('1' + amount.unit)) / real(parse_bytes('1' + unit));
}

bool is_range(const Node& value) {
  return value.text.find("..") != std::string::npos && value.text.find_first_of("0123456789") == 0;
}

std::vector<std::string> spell_out(std::string_view range) {
  const std::size_t dots = range.find("..");
  const std::size_t colon = range.find(':', dots);
  const Amount from = read_amount(range.substr(0, dots));
  const double to = number_in(from.unit, read_amount(range.substr(0, colon).substr(dots + 2)));
  const std::string_view stride = colon == std::string::npos ? "" : trim(range.substr(colon + 1));
  const bool multiplies = stride.starts_with('x');
  const double step = multiplies                   ? parse_number(stride.substr(1))
                      : colon == std::string::npos ? 1
                                                   : number_in(from.unit, read_amount(stride));
  if (from.number > to) throw ValueError("the range is reversed");
  if (multiplies ? step <= 1 || from.number == 0 : step <= 0)
    throw ValueError("with this step the range never ends");
  std::vector<std::string> values;
  // The slack and the 13 digits hide the rounding of steps such as 0.1.
  for (double value = from.number; value <= to * (1 + 1e-13);) {
    if (values.size() == max_values)
      throw ValueError("a range has at most " + format_count(max_values) + " values");
    values.push_back(fmt::format("{:.13g}{}", value, from.unit));
    value = multiplies ? value * step : from.number + step * real(std::ssize(values));
  }
  return values;
}

GridAxis grid_axis(const std::string& name, const std::vector<Node>& given, Location where) {
  GridAxis key{std::string(trim(name)), {}, std::move(where)};
  if (split(name, ",. ").empty() || given.empty())
    throw InputError(key.where, "give a key and its values, such as buffer.size=2MiB,8MiB");
  for (const Node& value : given) {
    if (value.kind == Node::Kind::empty) throw InputError(key.where, "a value is empty");
    if (!is_range(value)) {
      key.values.push_back(value);
      continue;
    }
    for (std::string& text : located(key.where, "", [&] { return spell_out(value.text); }))
      key.values.push_back(Node::scalar("", std::move(text), value.where));
    if (key.values.size() > max_values)
      throw InputError(key.where, "a key has at most " + format_count(max_values) + " values");
  }
  std::set<std::string> seen;
  for (const Node& value : key.values) {
    if (!seen.insert(value.flow_text()).second)
      throw InputError(key.where, quote(value.flow_text()) + " is given twice");
  }
  return key;
}

}  // namespace

std::vector<Override> GridAxis::changes_to(const Node& value) const {
  std::vector<Override> changes;
  for (const std::string& key : split(name, ", "))
    changes.push_back(VariedKey{key, where}.set_to(value));
  return changes;
}

GridAxis parse_grid_axis(const std::string& text) {
  const Location where{"--vary " + printable(text)};
  const std::size_t equals = std::min(text.find('='), text.size());
  const std::string name = text.substr(0, equals);
  std::vector<Node> values;
  int depth = 0;
  for (std::size_t start = equals + 1, at = start; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && depth == 0)) {
      const std::string value = text.substr(start, at - start);
      values.push_back(
          parse_override("key=" + value, "--vary " + printable(fmt::format("{}={}", name, value)))
              .value);
      start = at + 1;
    } else {
      depth += (text[at] == '{' || text[at] == '[') - (text[at] == '}' || text[at] == ']');
    }
  }
  return grid_axis(name, values, where);
}

GridAxis read_grid_axis(const Node& entry) {
  if (entry.kind == Node::Kind::map)
    throw InputError(entry.where,
                     "vary: write a dotted key and a list: `buffer.size: [2MiB, 8MiB]`");
  if (entry.kind == Node::Kind::scalar && entry.text.find(',') != std::string::npos)
    throw InputError(entry.where, "vary: put a list of values in brackets");
  return grid_axis(entry.key, entry.kind == Node::Kind::list ? entry.children : std::vector{entry},
                   entry.where);
}

}  // namespace xsim
