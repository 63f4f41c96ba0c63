#include "sim/cli/python_functions.hpp"

#include <fmt/format.h>

#include "sim/cli/declared_options.hpp"

namespace xsim {
namespace {

/// The names that it imports are those of python/xsim/_arguments.py.
constexpr std::string_view python_head = R"("""Written by `xsim --python-functions`."""

from typing import Literal

from xsim._arguments import Input, Keys, Text, Texts, axes, repeated, single, switch
from xsim._call import call
from xsim._result import Result

__version__ = ")" XSIM_VERSION "\"\n";

std::string python_name(const CLI::Option& option) {
  std::string name = lower(option.get_single_name());
  std::ranges::replace(name, '-', '_');
  return name;
}

bool is_repeated(const CLI::Option& option) {
  return option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll;
}

std::string python_type(const CLI::Option& option) {
  const std::string kind = option.get_type_name();
  if (!option.nonpositional()) return "Input";
  if (is_repeated(option)) return kind.find('=') != std::string::npos ? "Keys" : "Texts";
  if (const std::vector<std::string> choices = choices_of(option); !choices.empty())
    return fmt::format("Literal[\"{}\"]", fmt::join(choices, "\", \""));
  return kind.starts_with("INT") ? "int" : "Text";
}

std::string python_parameter(const CLI::Option& option) {
  const std::string name = python_name(option);
  if (!takes_value(option)) return name + ": bool = False";
  if (!option.nonpositional() && is_repeated(option)) return '*' + name + ": Input";
  return name + ": " + python_type(option) + (option.get_required() ? "" : " | None = None");
}

/// The Python expression for the words that a flag's value stands for.
std::string python_words(const CLI::Option& option) {
  const std::string name = python_name(option);
  if (!takes_value(option)) return fmt::format("switch(\"{0}\", {0})", name);
  if (!is_repeated(option)) return fmt::format("single(\"{0}\", {0})", name);
  return fmt::format("{}({})", option.get_type_name() == "KEY=VALUES" ? "axes" : "repeated", name);
}

void write_python_function(const CLI::App& command, std::ostream& out) {
  std::string positionals;
  std::string keywords;
  std::string inputs;
  std::string options;
  std::string input_help;
  std::string option_help;
  for (const CLI::Option* option : command.get_options()) {
    // A result has all formats.
    if (option == command.get_help_ptr() || option->check_lname("format")) continue;
    const std::string name = python_name(*option);
    const bool is_flag = option->nonpositional();
    (is_flag ? keywords : positionals) += "    " + python_parameter(*option) + ",\n";
    (is_flag ? option_help : input_help) +=
        fmt::format("        {}: {}\n", name, option->get_description());
    if (is_flag) {
      options +=
          fmt::format("        \"{}\": {},\n", option->get_single_name(), python_words(*option));
    } else {
      inputs += (is_repeated(*option) ? "*" : "") + name + ", ";
    }
  }
  if (positionals.find('*') == std::string::npos) positionals += "    *,\n";
  out << fmt::format(R"(

def {0}(
{1}{2}) -> Result:
    r"""{3}

    This is the command `xsim {0}`.

    Args:
{4}{5}    """
    return call("{0}", [{6}], {{
{7}    }})
)",
                     command.get_name(), positionals, keywords, command.get_description(),
                     input_help, option_help, inputs, options);
}

}  // namespace

void write_python_functions(const CLI::App& app, std::ostream& out) {
  out << python_head << "__all__ = [\n";
  for (const CLI::App* command : commands_of(app))
    out << "    \"" << command->get_name() << "\",\n";
  out << "]\n";
  for (const CLI::App* command : commands_of(app)) write_python_function(*command, out);
}

}  // namespace xsim
