#include "sim/studies/verify/study.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/studies/common/scenario.hpp"
#include "sim/studies/common/tilings.hpp"

namespace xsim::studies {
namespace {

VerifyResponse judge_verification(Verification result, const Workload& workload, Monitor& monitor) {
  const Count skipped = result.count(OpVerdict::Status::skipped);
  const Count failed = result.count(OpVerdict::Status::failed);
  if (skipped == std::ssize(result.ops)) {
    throw InputError({workload.source}, "no op was checked; " + printable(result.ops.front().name) +
                                            " is " + result.ops.front().reason);
  }
  if (skipped > 0) {
    monitor.warn(
        fmt::format("ops that were too large to check, or of a kind with no check: {}", skipped));
  }
  return {monitor.response(failed > 0 ? fmt::format("ops whose trace is wrong: {}", failed) : ""),
          std::move(result)};
}

}  // namespace

VerifyResponse verify(const VerifyRequest& request, const Observer& observer) {
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  const Machine machine = scenario.machine();
  static_cast<void>(machine.require(Role::vector_unit));
  Workload workload = scenario.workload();
  Monitor monitor(observer);
  monitor.warn_of_inputs(machine, workload);
  const MappedWorkload mapped = located({workload.source}, "", [&] {
    tile_as_a_run(machine, workload, request.tilings, request.jobs, monitor);
    return map_workload(machine, workload);
  });
  const VerifyOptions options{request.max_macs, monitor.workers(request.jobs, "checked", "runs")};
  return judge_verification(
      {machine.name, workload.name, xsim::verify(machine, workload, mapped.trace, options),
       mapped.tilings},
      workload, monitor);
}

}  // namespace xsim::studies
