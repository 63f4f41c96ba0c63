#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/studies/trace/study.hpp"

namespace xsim {
namespace {

void trace_command(const Arguments& arguments, bool is_binary) {
  studies::TraceRequest request;
  fill_request(arguments, request);
  // This command has no report, so standard output is free.
  if (arguments.output != "-") check_output_paths(arguments);
  OutputFile file(arguments.output.empty() ? "-" : arguments.output);
  const auto write =
      is_binary || arguments.output.ends_with(".bin") ? write_binary_trace : write_text_trace;
  write(call_with_console(studies::trace, request).trace, file.stream());
  file.commit();
}

const RegisteredCommand trace_entry(
    {210, "trace", "Write a workload's tile trace", [](Flags& flags) {
       const auto is_binary = std::make_shared<bool>();
       flags.machine()
           .workload()
           .tilings()
           .output("Default: standard output")
           .flag("--binary", *is_binary, "The compact form, which a FILE ending in .bin also gets")
           .jobs();
       return [is_binary](const Arguments& arguments) { trace_command(arguments, *is_binary); };
     }});

}  // namespace
}  // namespace xsim
