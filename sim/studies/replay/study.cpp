#include "sim/studies/replay/study.hpp"

#include "sim/ir/tile/trace_io.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/studies/run/recorded_run.hpp"

namespace xsim::studies {
namespace {

void check_replay(const ReplayRequest& request, bool is_tiles) {
  if (request.fidelity == Fidelity::roofline || (request.fidelity == Fidelity::fast && !is_tiles)) {
    throw InputError({"--fidelity"}, is_tiles ? "a tile trace replays as exact or fast"
                                              : "an address trace replays only as exact");
  }
  if (request.recording.timeline && !is_tiles) {
    throw InputError(request.recording.timeline_where,
                     "an address trace has no ops or tiles; --dram-log shows its commands");
  }
}

}  // namespace

RunResponse replay(const ReplayRequest& request, const Observer& observer) {
  require_machine_keys(request.overrides);
  // The timeline is drawn from its machine after the run.
  Simulator simulator(load_machine(request.machine, request.overrides));
  const Machine& machine = simulator.machine();
  InputFile file(request.trace);
  const bool is_tiles = is_tile_trace(file);
  check_replay(request, is_tiles);
  Monitor monitor(observer);
  if (request.fidelity == Fidelity::exact || machine.caches().empty())
    monitor.warn_of_unused_jobs(request.jobs, "only a fast replay behind caches runs in parallel");
  const auto simulation = [&](const RunOptions& options) {
    if (is_tiles) return simulator.replay(read_tile_trace(file), options);
    AddressTrace trace(file);
    return simulator.replay(trace, options);
  };
  return recorded_run(machine, request.recording,
                      monitor.run_options(request.fidelity, request.jobs), monitor, simulation);
}

}  // namespace xsim::studies
