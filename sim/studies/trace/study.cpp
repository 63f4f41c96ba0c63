#include "sim/studies/trace/study.hpp"

#include "sim/compile/mapper.hpp"
#include "sim/studies/common/scenario.hpp"
#include "sim/studies/common/tilings.hpp"

namespace xsim::studies {

TraceResponse trace(const TraceRequest& request, const Observer& observer) {
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  const Machine machine = scenario.machine();
  Workload workload = scenario.workload();
  Monitor monitor(observer);
  monitor.warn_of_inputs(machine, workload);
  tile_as_a_run(machine, workload, request.tilings, request.jobs, monitor);
  Trace mapped = map_workload(machine, workload).trace;
  if (workload.parallelism.chips() > 1)
    monitor.warn("the trace is that of one chip and one micro-batch");
  return {monitor.response(), std::move(mapped)};
}

}  // namespace xsim::studies
