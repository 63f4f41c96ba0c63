#include "sim/cli/arguments.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

template <class Parse>
auto parsed_flag(const char* flag, const std::string& text, Parse parse) {
  return text.empty() ? std::nullopt
                      : std::optional(located({flag}, "", [&] { return parse(text); }));
}

}  // namespace

Overrides overrides_from(const Arguments& arguments) {
  Overrides overrides{.rounds_up = arguments.rounds_up};
  for (const std::string& assignment : arguments.assignments)
    overrides.keys.push_back(parse_override(assignment));
  for (const std::string& size : arguments.dims) {
    overrides.dims.push_back({{std::string(trim(size.substr(0, size.find('='))))},
                              parse_override(size, "--dim " + printable(size)).value});
  }
  overrides.precision = {parsed_flag("--dtype", arguments.dtype, parse_precision),
                         parsed_flag("--weight-dtype", arguments.weight_dtype, parse_dtype),
                         parsed_flag("--kv-dtype", arguments.kv_dtype, parse_dtype)};
  return overrides;
}

std::vector<std::string> listed_words(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (const std::string& list : lists)
    std::ranges::copy(split(list, ", "), std::back_inserter(words));
  return words;
}

std::vector<std::string> flags_that_change_results(const Arguments& arguments) {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, std::string_view value) {
    if (!value.empty()) words.insert(words.end(), {flag, std::string(value)});
  };
  add("--dtype", arguments.dtype);
  add("--weight-dtype", arguments.weight_dtype);
  add("--kv-dtype", arguments.kv_dtype);
  for (const std::string& assignment : arguments.assignments) add("--set", assignment);
  for (const std::string& dim : arguments.dims) add("--dim", dim);
  if (arguments.rounds_up) words.emplace_back("--round-up");
  add("--tilings", arguments.tilings);
  if (const Fidelity fidelity = arguments.fidelity.value_or(Fidelity::fast);
      fidelity != Fidelity::fast)
    add("--fidelity", name_in(fidelity_names, fidelity));
  return words;
}

}  // namespace xsim
