#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/run_outputs.hpp"
#include "sim/studies/replay/study.hpp"

namespace xsim {
namespace {

void replay_command(const Arguments& arguments) {
  studies::ReplayRequest request{.trace = arguments.trace};
  fill_request(arguments, request);
  check_output_paths(arguments);
  RunOutputs outputs(arguments);
  request.recording = outputs.recording();
  outputs.write(call_with_console(studies::replay, request));
}

const RegisteredCommand replay_entry(
    {220, "replay", "Run a tile, DRAMsim3, DRAMSys, Ramulator, gem5 or lackey trace",
     [](Flags& flags) {
       flags.machine()
           .text("TRACE", flags.arguments().trace, "A file, or - for standard input")
           .simulation("exact")
           .jobs();
       return replay_command;
     }});

}  // namespace
}  // namespace xsim
