#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "sim/base/huge_pages.hpp"
#include "sim/cli/call_server.hpp"
#include "sim/cli/caller.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/examples.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/manual.hpp"
#include "sim/cli/python_functions.hpp"
#include "sim/plugin/plugin.hpp"
#include "sim/studies/describe/topics.hpp"

namespace {

using xsim::Arguments;
namespace protocol = xsim::protocol;

std::string examples_footer(const std::string& command) {
  std::string footer;
  for (const std::string& example : xsim::examples_of(command)) footer += "\n  " + example;
  return footer.empty() ? "" : "Examples:" + footer;
}

void load_plugins(const std::vector<std::string>& files) {
  if (files.empty()) return;
  // Reserved names: `describe` could not tell a plug-in's type from a topic of the same name.
  std::vector<std::string> topics;
  for (const xsim::Topic& topic : xsim::all_topics()) topics.push_back(topic.name);
  for (const std::string& file : files) xsim::load_plugin(file, topics);
}

void add_commands(CLI::App& app, Arguments& arguments, std::vector<std::string>& plugins) {
  std::ranges::sort(xsim::commands(), {}, &xsim::Subcommand::order);
  for (const xsim::Subcommand& command : xsim::commands()) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    xsim::Flags flags(parser, arguments);
    parser.footer(examples_footer(command.name));
    parser.callback([&arguments, &plugins, action = command.declare(flags)] {
      load_plugins(plugins);
      action(arguments);
    });
    flags.texts("--plugin", plugins, "Load component types from a shared library", "FILE");
  }
}

void add_document_flag(CLI::App& app, const std::string& name, const std::string& help,
                       void (*write)(const CLI::App&, std::ostream&)) {
  const auto print = [&app, write] {
    write(app, std::cout);
    throw CLI::Success();
  };
  app.add_flag_callback(name, print, help);
}

/// The command-line words in reverse order, as CLI11 wants them, with "run" inserted if it is
/// implied.
std::vector<std::string> reversed_words(std::vector<std::string> words, const CLI::App& app) {
  if (words.empty()) words.emplace_back("--help");
  // --plugin flags may precede the command, as in a shell alias.
  auto first = words.begin();
  while (words.end() - first > 1 && (*first == "--plugin" || first->starts_with("--plugin=")))
    first += *first == "--plugin" ? 2 : 1;
  const std::string word = first == words.end() ? "" : *first;
  const auto is_named = [&](const CLI::App* command) { return command->get_name() == word; };
  if (word.starts_with('-') && app.get_option_no_throw(word) != nullptr) {
    words.erase(words.begin(), first);
  } else if (app.get_subcommands(is_named).empty()) {
    words.insert(words.begin(), "run");
  } else {
    std::rotate(words.begin(), first, first + 1);
  }
  return {words.rbegin(), words.rend()};
}

/// Gives the exit code of `action`, or that for what it throws.
protocol::Reply ending_of(const std::function<int()>& action) {
  try {
    return {action()};
  } catch (const xsim::InputError& error) {
    return {protocol::bad_input, error.what()};
  } catch (const xsim::CheckFailed& failure) {
    return {protocol::failed_check, failure.what()};
  } catch (const std::bad_alloc&) {
    return {protocol::bad_input,
            "out of memory; the machine or the trace is too large for this computer"};
  } catch (const std::exception& error) {
    return {protocol::internal_error, std::string("internal error: ") + error.what()};
  }
}

int run_command_line(CLI::App& app, std::vector<std::string> words) {
  try {
    app.parse(reversed_words(std::move(words), app));
  } catch (const CLI::ParseError& error) {
    if (xsim::caller() && error.get_exit_code() != 0) throw xsim::InputError({}, error.what());
    if (app.exit(error) != 0) return protocol::bad_input;
  }
  if (!std::cout.flush()) throw xsim::InputError({"standard output"}, "cannot write");
  return protocol::done;
}

/// A caller names the command, so `run` is not implied.
int run_call(CLI::App& app, std::vector<std::string> words) {
  std::vector<std::string> names;
  for (const xsim::Subcommand& command : xsim::commands()) names.emplace_back(command.name);
  if (std::ranges::count(names, words.at(0)) == 0)
    throw xsim::InputError({}, xsim::unknown_name("command", words[0], names));
  return run_command_line(app, std::move(words));
}

int run(std::vector<std::string> words) {
  CLI::App app("A cycle-level simulator of machine-learning hardware.", "xsim");
  app.footer(examples_footer("") + "\n\n`xsim COMMAND --help` shows its flags and examples.");
  app.set_version_flag("--version", "xsim " XSIM_VERSION);
  add_document_flag(app, "--man-page", "Print the manual page", xsim::write_man_page);
  add_document_flag(app, "--bash-completion", "Print the completion script for bash",
                    xsim::write_bash_completion);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.require_subcommand(1);
  Arguments arguments;
  std::vector<std::string> plugins;
  add_commands(app, arguments, plugins);
  // These two are for the libraries and their build, so the help leaves them out.
  const std::string only_word = words.size() == 1 ? words[0] : "";
  if (only_word == protocol::flag) {
    return xsim::answer_calls([&](std::vector<std::string> call) {
      return ending_of([&] { return run_call(app, std::move(call)); });
    });
  }
  if (only_word == "--python-functions") {
    xsim::write_python_functions(app, std::cout);
    return protocol::done;
  }
  return run_command_line(app, std::move(words));
}

}  // namespace

int main(int argc, char** argv) {
  xsim::prefer_huge_pages();
  // A write past `ulimit -f` then fails, and is reported as any other.
  std::signal(SIGXFSZ, SIG_IGN);
  const protocol::Reply ending = ending_of([&] { return run({argv + 1, argv + argc}); });
  if (!ending.error.empty()) xsim::print_note(ending.error);
  return ending.exit_code;
}
