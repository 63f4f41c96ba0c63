#include "sim/cli/flags.hpp"
#include "sim/cli/reported_run.hpp"
#include "sim/ir/tile/trace_io.hpp"

namespace xsim {
namespace {

void replay_command(const Arguments& arguments) {
  const Machine machine = machine_from(arguments.config, arguments);
  InputFile file(arguments.trace);
  const bool is_tiles = is_tile_trace(file);
  const Fidelity fidelity = arguments.fidelity.value_or(Fidelity::exact);
  if (fidelity == Fidelity::roofline || (fidelity == Fidelity::fast && !is_tiles)) {
    throw InputError({"--fidelity"}, is_tiles ? "a tile trace replays as exact or fast"
                                              : "an address trace replays only as exact");
  }
  simulate_and_report(machine, arguments, fidelity, [&](const RunOptions& options) {
    if (is_tiles) return replay(machine, read_tile_trace(file), options);
    AddressTrace trace(file);
    return replay(machine, trace, options);
  });
}

const RegisteredCommand replay_entry(
    {220, "replay", "Run a tile, DRAMsim3, DRAMSys, Ramulator, gem5 or lackey trace",
     [](Flags& flags) {
       flags.machine()
           .text("TRACE", flags.arguments().trace, "A file, or - for standard input")
           .simulation("exact");
       return replay_command;
     }});

}  // namespace
}  // namespace xsim
