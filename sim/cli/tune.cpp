#include <iostream>
#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/progress.hpp"
#include "sim/frontend/tiling_file.hpp"
#include "sim/runtime/tune.hpp"

namespace xsim {
namespace {

void tune_command(const Arguments& arguments, Count candidates) {
  const Fidelity fidelity = arguments.fidelity.value_or(Fidelity::fast);
  if (fidelity == Fidelity::roofline)
    throw InputError({"--fidelity"}, "the roofline is the same for every tiling");
  check_output_paths(arguments);
  const Machine machine = machine_from(arguments.config, arguments);
  const Workload workload = workload_from(arguments);
  print_input_warnings(machine, workload);
  std::optional<OutputFile> file;
  if (!arguments.output.empty()) file.emplace(arguments.output);
  const TuneResult result = tune(machine, workload, candidates, fidelity);
  if (file) {
    write_tilings(result, file->stream());
    file->commit();
  }
  write_tuning(result, arguments.format, arguments.all_ops, std::cout);
}

const RegisteredCommand tune_entry({20, "tune", "Which tiling is best for each op?",
                                    [](Flags& flags) {
                                      const auto candidates = std::make_shared<Count>(24);
                                      flags.machine()
                                          .workload()
                                          .report("fast")
                                          .count("--candidates", *candidates, 1, 10000,
                                                 "Tilings to simulate for each op; default 24")
                                          .output("Save the best, for --tilings");
                                      return [candidates](const Arguments& arguments) {
                                        tune_command(arguments, *candidates);
                                      };
                                    }});

}  // namespace
}  // namespace xsim
