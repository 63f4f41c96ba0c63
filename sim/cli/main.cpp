#include <CLI/CLI.hpp>
#include <iostream>

#include "sim/cli/flags.hpp"

namespace {

using xsim::Arguments;

constexpr int failed_check = 1;
constexpr int bad_input = 2;
constexpr int internal_error = 70;

void add_commands(CLI::App& app, Arguments& arguments) {
  std::ranges::sort(xsim::commands(), {}, &xsim::Subcommand::order);
  for (const xsim::Subcommand& command : xsim::commands()) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    xsim::Flags flags(parser, arguments);
    parser.callback([&arguments, action = command.declare(flags)] { action(arguments); });
  }
}

/// The words of the command line, last first as CLI11 wants them, with "run" put in if it is meant.
std::vector<std::string> reversed_words(std::vector<std::string> words, const CLI::App& app) {
  if (words.empty()) words.emplace_back("--help");
  const auto names_a_command = [&](const CLI::App* command) {
    return command->get_name() == words.front();
  };
  const bool is_general =
      words.front() == "-h" || words.front() == "--help" || words.front() == "--version";
  if (!is_general && app.get_subcommands(names_a_command).empty())
    words.insert(words.begin(), "run");
  return {words.rbegin(), words.rend()};
}

int run(std::vector<std::string> words) {
  CLI::App app("A cycle-level simulator of machine-learning hardware.", "xsim");
  app.footer(
      "Examples:\n  xsim npu llm\n  xsim npu llm --set hbm.channels=16 --format json\n"
      "  xsim describe systolic\n  xsim replay memory/ddr4 traces/strided.dramsim3");
  app.set_version_flag("--version", "xsim " XSIM_VERSION);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.require_subcommand(1);
  Arguments arguments;
  add_commands(app, arguments);
  try {
    app.parse(reversed_words(std::move(words), app));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  if (!std::cout.flush()) throw xsim::InputError({"standard output"}, "cannot write");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const xsim::InputError& error) {
    std::cerr << "xsim: " << error.what() << '\n';
    return bad_input;
  } catch (const xsim::CheckFailed& failure) {
    std::cout.flush();
    std::cerr << "xsim: " << failure.what() << '\n';
    return failed_check;
  } catch (const std::bad_alloc&) {
    std::cerr << "xsim: out of memory; the machine or the trace is too large for this computer\n";
    return bad_input;
  } catch (const std::exception& error) {
    std::cerr << "xsim: internal error: " << error.what() << '\n';
    return internal_error;
  }
}
