#include <CLI/CLI.hpp>
#include <iostream>

#include "sim/cli/command.hpp"
#include "sim/core/text.hpp"

namespace {

using xsim::Arguments;

constexpr int bad_input = 2;
constexpr int internal_error = 70;

template <class Enum>
void add_choice(CLI::App& command, const std::string& flag, std::vector<std::string> names,
                const std::function<void(Enum)>& set, const std::string& help) {
  const auto choose = [names, set](const std::string& name) {
    set(static_cast<Enum>(std::ranges::find(names, xsim::lower(name)) - names.begin()));
  };
  command.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(std::move(names), CLI::ignore_case));
}

void add_set(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--set", arguments.assignments,
                  "Change a key: hbm.channels=16, clock=1GHz, llm.batch=8")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_format(CLI::App& command, Arguments& arguments) {
  add_choice<xsim::Format>(
      command, "--format", {"table", "json", "csv"},
      [&](xsim::Format format) { arguments.format = format; }, "How to print the result");
}

void add_machine(CLI::App& command, Arguments& arguments) {
  command.add_option("CONFIG", arguments.config, "A machine: a YAML file or a bundled name")
      ->required();
  add_set(command, arguments);
}

void add_dtypes(CLI::App& command, Arguments& arguments) {
  command.add_option("--dtype", arguments.dtype, "The activations' dtype, or w4a16, w8a16, w8a8");
  command.add_option("--weight-dtype", arguments.weight_dtype, "The weights' dtype");
  command.add_option("--kv-dtype", arguments.kv_dtype, "The KV cache's dtype");
}

void add_workload(CLI::App& command, Arguments& arguments) {
  command
      .add_option("WORKLOAD", arguments.workload, "A YAML file, a config.json or a bundled name")
      ->required();
  add_dtypes(command, arguments);
}

void add_tilings(CLI::App& command, Arguments& arguments) {
  command.add_option("--tilings", arguments.tilings, "Take the tilings that `xsim tune -o` saved")
      ->type_name("FILE");
}

void add_report(CLI::App& command, Arguments& arguments, const std::string& usual) {
  add_format(command, arguments);
  add_choice<xsim::Fidelity>(
      command, "--fidelity", {xsim::fidelity_names.begin(), xsim::fidelity_names.end()},
      [&](xsim::Fidelity fidelity) { arguments.fidelity = fidelity; }, "Default: " + usual);
  command.add_flag("--all-ops,--all", arguments.all_ops, "Leave no row out of the table");
}

void add_simulation(CLI::App& command, Arguments& arguments, const std::string& usual) {
  add_report(command, arguments, usual);
  command.add_option("--dram-log", arguments.dram_log, "Write every DRAM command as CSV")
      ->type_name("FILE");
}

void add_commands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const char* name, const char* summary,
                       void (*action)(const Arguments&)) -> CLI::App& {
    return *app.add_subcommand(name, summary)->callback([&arguments, action] {
      action(arguments);
    });
  };
  CLI::App& run = add("run", "How long does a workload take, and why? (The word may be left out.)",
                      xsim::run_command);
  add_machine(run, arguments);
  add_workload(run, arguments);
  add_simulation(run, arguments, "fast");
  add_tilings(run, arguments);

  CLI::App& compare =
      add("compare", "Which machine is best for a workload?", xsim::compare_command);
  compare.add_option("NAMES", arguments.names, "The machines, and then the workload")
      ->required()
      ->expected(2, -1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_set(compare, arguments);
  add_dtypes(compare, arguments);
  add_report(compare, arguments, "fast");

  CLI::App& tune = add("tune", "Which tiling is best for each op?", xsim::tune_command);
  add_machine(tune, arguments);
  add_workload(tune, arguments);
  add_report(tune, arguments, "fast");
  tune.add_option("--candidates", arguments.candidates,
                  "Tilings to simulate for each op; default 24")
      ->check(CLI::Range(1, 10000));
  tune.add_option("-o,--output", arguments.output, "Save the best, for --tilings")
      ->type_name("FILE");

  CLI::App& describe = add("describe", "A component type's or an op's keys, or a machine's peaks",
                           xsim::describe_command);
  CLI::Option* subject =
      describe.add_option("NAME", arguments.subject, "A type, an op or a machine; none lists them");
  add_set(describe, arguments);
  add_format(describe, arguments);
  describe.add_flag("--reference", arguments.reference, "Print the whole reference page")
      ->excludes(subject)
      ->excludes("--format");

  CLI::App& trace = add("trace", "Write a workload's tile trace", xsim::trace_command);
  add_machine(trace, arguments);
  add_workload(trace, arguments);
  add_tilings(trace, arguments);
  trace.add_option("-o,--output", arguments.output, "Default: standard output")->type_name("FILE");
  trace.add_flag("--binary", arguments.binary,
                 "The compact form, which a FILE ending in .bin also gets");

  CLI::App& replay = add("replay", "Run a tile, DRAMsim3, Ramulator or valgrind lackey trace",
                         xsim::replay_command);
  add_machine(replay, arguments);
  replay.add_option("TRACE", arguments.trace, "A file, or - for standard input")->required();
  add_simulation(replay, arguments, "exact");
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
  } catch (const std::bad_alloc&) {
    std::cerr << "xsim: out of memory; the machine or the trace is too large for this computer\n";
    return bad_input;
  } catch (const std::exception& error) {
    std::cerr << "xsim: internal error: " << error.what() << '\n';
    return internal_error;
  }
}
