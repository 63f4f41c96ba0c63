#include "sim/cli/command.hpp"
#include "sim/core/output_file.hpp"
#include "sim/mapping/mapper.hpp"
#include "sim/trace/trace_io.hpp"

namespace xsim {

void trace_command(const Arguments& arguments) {
  const Machine machine = machine_from(arguments.config, arguments);
  const Workload workload = workload_from(arguments);
  OutputFile file(arguments.output);
  const Trace trace = map_workload(machine, workload).trace;
  if (arguments.binary || arguments.output.ends_with(".bin")) {
    write_binary_trace(trace, file.stream());
  } else {
    write_text_trace(trace, file.stream());
  }
  file.commit();
}

}  // namespace xsim
