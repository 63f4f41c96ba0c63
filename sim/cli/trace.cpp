#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/progress.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/ir/tile/trace_io.hpp"
#include "sim/report/warning.hpp"
#include "sim/runtime/tile_search.hpp"

namespace xsim {
namespace {

void trace_command(const Arguments& arguments, bool is_binary) {
  const Machine machine = machine_from(arguments.config, arguments);
  Workload workload = workload_from(arguments);
  print_input_warnings(machine, workload);
  const std::optional<SavedTilings> saved = tilings_from(arguments);
  // This command has no report, so standard output is free.
  if (arguments.output != "-") check_output_paths(arguments);
  OutputFile file(arguments.output.empty() ? "-" : arguments.output);
  std::ranges::for_each(choose_tilings(machine, workload, saved ? &*saved : nullptr),
                        print_warning);
  const Trace trace = map_workload(machine, workload).trace;
  if (is_binary || arguments.output.ends_with(".bin")) {
    write_binary_trace(trace, file.stream());
  } else {
    write_text_trace(trace, file.stream());
  }
  file.commit();
  if (workload.parallelism.chips() > 1)
    print_warning("the trace is that of one chip and one micro-batch");
}

const RegisteredCommand trace_entry(
    {210, "trace", "Write a workload's tile trace", [](Flags& flags) {
       const auto is_binary = std::make_shared<bool>();
       flags.machine()
           .workload()
           .tilings()
           .output("Default: standard output")
           .flag("--binary", *is_binary, "The compact form, which a FILE ending in .bin also gets");
       return [is_binary](const Arguments& arguments) { trace_command(arguments, *is_binary); };
     }});

}  // namespace
}  // namespace xsim
