#include <iostream>
#include <memory>

#include "sim/cli/flags.hpp"
#include "sim/cli/progress.hpp"
#include "sim/studies/advise/advice.hpp"

namespace xsim {
namespace {

using Words = std::vector<std::string>;

/// `flags` are pairs of a name and a value, read as if they ended the command line.
Arguments with_flags(Arguments arguments, const Words& flags) {
  for (std::size_t i = 0; i < flags.size(); i += 2) {
    const std::string& name = flags[i];
    const std::string& value = flags[i + 1];
    if (name == "--dtype") arguments.dtype = value;
    if (name == "--weight-dtype") arguments.weight_dtype = value;
    if (name == "--kv-dtype") arguments.kv_dtype = value;
    if (name == "--set") arguments.assignments.push_back(value);
    if (name == "--dim") arguments.dims.push_back(value);
  }
  return arguments;
}

Words run_command_of(const Arguments& arguments) {
  Words words = flags_that_change_results(arguments);
  words.insert(words.begin(), {"xsim", "run", arguments.config, arguments.workload});
  return words;
}

void advise(const Arguments& arguments, Count most_remedies) {
  const RunOptions options{arguments.fidelity.value_or(Fidelity::fast)};
  if (options.fidelity == Fidelity::roofline)
    throw InputError({"--fidelity"}, "the roofline has no stalls to explain; use fast or exact");
  const Machine machine = machine_from(arguments.config, arguments);
  const Workload workload = workload_from(arguments);
  const RunResult run = run_with_progress(
      options, [&](const RunOptions& shown) { return simulate(machine, workload, shown); });
  print_warnings(run);
  Advice advice{run, diagnose(run, machine.find(Role::matrix_unit) != nullptr),
                run_command_of(arguments)};

  ProgressLine line;
  const Workers workers = workers_with_progress(arguments, line, "simulated", "remedies");
  try_remedies(
      advice, remedies_for({machine, workload, run, advice.diagnosis.shares, arguments.dims}),
      most_remedies, workers, [&](const Words& flags) {
        const Arguments changed = with_flags(arguments, flags);
        return simulate(machine_from(changed.config, changed), workload_from(changed), options);
      });
  line.wipe();
  write_advice(advice, arguments.format, std::cout);
}

const RegisteredCommand advise_entry(
    {25, "advise", "Which change would help most?", [](Flags& flags) {
       const auto most = std::make_shared<Count>(7);
       flags.machine().workload().format().fidelity("fast").jobs().count(
           "--remedies", *most, 1, 1000, "The most changes to simulate; default 7");
       return [most](const Arguments& arguments) { advise(arguments, *most); };
     }});

}  // namespace
}  // namespace xsim
