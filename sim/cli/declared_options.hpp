#pragma once

#include <CLI/App.hpp>

#include "sim/base/text.hpp"

// Reads the commands' declarations back from the parser.
namespace xsim {

inline std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App*) { return true; });
}

inline std::vector<std::string> names_of(const CLI::Option& option) {
  return split(option.get_name(false, true), ",");
}

/// CLI11 shows the choices of a value as TEXT:{a,b}, and its range as INT:INT in [1 - 9].
inline std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string kind = option.get_type_name();
  const std::size_t brace = kind.find(":{");
  return brace == std::string::npos ? std::vector<std::string>{}
                                    : split(kind.substr(brace + 2), ",}");
}

inline bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

}  // namespace xsim
