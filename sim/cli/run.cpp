#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/run_outputs.hpp"
#include "sim/studies/run/study.hpp"

namespace xsim {
namespace {

void run_command(const Arguments& arguments) {
  studies::RunRequest request;
  fill_request(arguments, request);
  check_output_paths(arguments);
  RunOutputs outputs(arguments);
  request.recording = outputs.recording();
  outputs.write(call_with_console(studies::run, request));
}

const RegisteredCommand run_entry(
    {0, "run", "How long does a workload take, and why? (The word may be left out.)",
     [](Flags& flags) {
       flags.machine().workload().simulation("fast").tilings().jobs();
       return run_command;
     }});

}  // namespace
}  // namespace xsim
