#include "sim/studies/kernels/study.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/studies/common/monitor.hpp"
#include "sim/studies/common/scenario.hpp"
#include "sim/studies/kernels/isa.hpp"

namespace xsim::studies {
namespace {

xsim::kernels::SuiteOptions suite_options(const KernelsRequest& request, Monitor& monitor) {
  return {.isa = &xsim::kernels::requested_isa(request.isa),
          .threads = request.threads,
          .seconds = real(request.sample_ms) / 1e3,
          .passes = request.passes,
          .warn = [&monitor](const std::string& warning) { monitor.warn(warning); },
          .on_progress =
              [&monitor](std::size_t done, std::size_t all, const Op& next) {
                monitor.status(
                    fmt::format("kernel {} of {}: {:.50}", done + 1, all, printable(next.name)));
              }};
}

}  // namespace

KernelsResponse kernels(const KernelsRequest& request, const Observer& observer) {
  const Scenario scenario =
      read_scenario("", request.workload.empty() ? "kernels" : request.workload, request.overrides);
  auto workload = std::make_shared<const Workload>(scenario.workload());
  Monitor monitor(observer);
  for (const Override& change : scenario.machine_changes) {
    monitor.warn(
        change.value.where.text() +
        ": this has no effect, since the workload has no such key and no machine is simulated");
  }
  monitor.warn_of_unused_jobs(request.jobs, "kernels are timed one at a time; see --threads");
  xsim::kernels::SuiteResult result = run_suite(*workload, suite_options(request, monitor));
  if (result.noisy() > 0) {
    monitor.warn(fmt::format(
        "this computer was too noisy to trust {} of the {} timings; stop other work and run again",
        result.noisy(), result.kernels.size()));
  }
  return {monitor.response(result.failure()), std::move(workload), std::move(result)};
}

}  // namespace xsim::studies
