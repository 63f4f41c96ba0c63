#include "sim/cli/manual.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "sim/base/text.hpp"
#include "sim/cli/declared_options.hpp"
#include "sim/cli/examples.hpp"
#include "sim/input/bundled.hpp"
#include "sim/studies/describe/topics.hpp"

namespace xsim {
namespace {

using Words = std::vector<std::string>;

std::string roff(const std::string& text) {
  static const std::map<char, std::string> escapes{
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}};
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text)
    escaped += escapes.contains(letter) ? escapes.at(letter) : std::string(1, letter);
  return escaped;
}

void write_options(const CLI::App& command, std::ostream& out) {
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr() && command.get_parent() != nullptr) continue;
    const Words choices = choices_of(*option);
    const std::string value =
        choices.empty() ? option->get_type_name() : fmt::format("{}", fmt::join(choices, "|"));
    out << ".TP\n\\fB" << roff(fmt::format("{}", fmt::join(names_of(*option), ", "))) << "\\fR";
    if (option->nonpositional() && takes_value(*option))
      out << " \\fI" << roff(value.substr(0, value.find(":INT"))) << "\\fR";
    out << '\n' << roff(option->get_description()) << '\n';
  }
}

void write_examples(const std::string& command, std::ostream& out) {
  out << ".EX\n";
  for (const std::string& example : examples_of(command)) out << roff(example) << '\n';
  out << ".EE\n";
}

/// The bundled names that a positional argument may be, as variables of the script.
std::string names_for(const std::string& positional) {
  static const std::map<std::string, std::string> lists{{"CONFIG", "$machines"},
                                                        {"WORKLOAD", "$workloads"},
                                                        {"NAMES", "$machines $workloads"},
                                                        {"NAME", "$topics $machines"}};
  return lists.contains(positional) ? lists.at(positional) : "";
}

void write_completion_case(const CLI::App& command, std::ostream& out) {
  Words flags;
  Words values;
  Words positionals;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->nonpositional()) {
      // The last entry serves all later words.
      positionals.push_back('"' + names_for(option->get_name()) + '"');
      if (option->get_items_expected_max() > 1) positionals.push_back(positionals.back());
      continue;
    }
    for (const std::string& name : names_of(*option)) {
      flags.push_back(name);
      if (takes_value(*option))
        values.push_back(fmt::format("[{}]='{}'", name, fmt::join(choices_of(*option), " ")));
    }
  }
  const std::size_t declared = command.get_options(&CLI::Option::get_positional).size();
  if (positionals.size() == declared) positionals.emplace_back("\"\"");
  out << fmt::format("    {})\n      flags='{}'\n      values=({})\n      names=({})\n      ;;\n",
                     command.get_name(), fmt::join(flags, " "), fmt::join(values, " "),
                     fmt::join(positionals, " "));
}

constexpr std::string_view completion_end = R"(  esac
  local i position=0 offer
  for ((i = first; i < COMP_CWORD; i++)); do
    # Bash makes three words of KEY=VALUE.
    if [[ ${COMP_WORDS[i]} == = || -n ${values[${COMP_WORDS[i]:-none}]+takes_one} ]]; then
      [[ ${COMP_WORDS[i]} != -* || ${COMP_WORDS[i + 1]} != = ]] && i=$((i + 1))
    elif [[ ${COMP_WORDS[i]} != -?* ]] && ((position + 1 < ${#names[@]})); then
      position=$((position + 1))
    fi
  done
  if ((i > COMP_CWORD)); then
    offer=${values[$3]:-}
    [[ -z $offer ]] || files=no
  elif [[ $2 == -* ]]; then
    offer=$flags files=no
    ((COMP_CWORD > 1)) || offer+=" $general"
  else
    offer=${names[position]}
    ((COMP_CWORD > 1)) || offer+=" $commands"
  fi
  mapfile -t COMPREPLY < <(
    compgen -W "$offer" -- "$2"
    [[ $files == no ]] || compgen -f -- "$2"
  )
}
complete -o filenames -F _xsim xsim
)";

}  // namespace

void write_man_page(const CLI::App& app, std::ostream& out) {
  out << ".TH XSIM 1 \"\" \"xsim " XSIM_VERSION "\" \"User Commands\"\n.ad l\n.SH NAME\nxsim \\- "
      << roff(app.get_description())
      << "\n.SH SYNOPSIS\n.B xsim\n.I CONFIG WORKLOAD\n[options]\n.br\n"
         ".B xsim\n.I COMMAND\n[arguments] [options]\n.SH EXAMPLES\n";
  write_examples("", out);
  out << ".SH OPTIONS\n";
  write_options(app, out);
  out << ".SH COMMANDS\n";
  for (const CLI::App* command : commands_of(app)) {
    out << ".SS xsim " << command->get_name();
    for (const CLI::Option* option : command->get_options(&CLI::Option::get_positional))
      out << ' ' << (option->get_required() ? option->get_name() : '[' + option->get_name() + ']');
    out << '\n' << roff(command->get_description()) << '\n';
    write_options(*command, out);
    out << ".PP\n";
    write_examples(command->get_name(), out);
  }
  out << ".SH EXIT STATUS\n0: done. 1: a check that was asked for failed. 2: bad input.\n"
         ".SH ENVIRONMENT\n.TP\n.B XSIM_DATA\n"
         "A folder with configs and workloads, in place of the bundled ones.\n"
         ".SH FILES\n.TP\n.I PREFIX/share/xsim\n"
         "Bundled machines, workloads and models; JSON Schemas; examples.\n"
         ".TP\n.I PREFIX/share/doc/xsim\nThe whole manual.\n";
}

void write_bash_completion(const CLI::App& app, std::ostream& out) {
  Words commands;
  for (const CLI::App* command : commands_of(app)) commands.push_back(command->get_name());
  Words general;
  for (const CLI::Option* option : app.get_options()) general.push_back(option->get_name());
  // File names are pasted into the script, so names with special characters are left out.
  const auto plain = [](Words names) {
    std::erase_if(names, [](const std::string& name) {
      return lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") !=
             std::string::npos;
    });
    return fmt::format("{}", fmt::join(names, " "));
  };
  out << fmt::format(
      "# shellcheck shell=bash\n# Written by `xsim --bash-completion`.\n_xsim() {{\n"
      "  local commands='{}'\n  local general='{}'\n  local machines='{}'\n"
      "  local workloads='{}'\n  local topics='{}'\n"
      "  local command=run first=1 files=yes flags names\n  local -A values\n"
      "  if ((COMP_CWORD > 1)) && [[ \" $commands \" == *\" ${{COMP_WORDS[1]}} \"* ]]; then\n"
      "    command=${{COMP_WORDS[1]}} first=2\n  fi\n  case $command in\n",
      plain(commands), plain(general), plain(bundled_names(machine_search_path())),
      plain(bundled_names(workload_search_path())), plain(names_in(all_topics())));
  for (const CLI::App* command : commands_of(app)) write_completion_case(*command, out);
  out << completion_end;
}

}  // namespace xsim
