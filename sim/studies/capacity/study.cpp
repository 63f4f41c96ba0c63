#include "sim/studies/capacity/study.hpp"

#include "sim/studies/common/monitor.hpp"
#include "sim/studies/common/scenario.hpp"

namespace xsim::studies {
namespace {

void check_batch_is_free(const Scenario& scenario, const LatencyLimits& limits) {
  for (const Override& change : scenario.changes.overrides) {
    if (canonical_key(change) == "llm.batch")
      throw InputError(change.value.where, "this command finds the batch");
  }
  const Workload given = scenario.workload();
  if (!given.llm) throw InputError({given.source}, "only an `llm` has a batch to find");
  if (limits.tpot_s && given.llm->output_tokens == 1)
    throw InputError({"--tpot"}, "the workload makes only its first token; limit --ttft");
}

}  // namespace

CapacityResponse capacity(const CapacityRequest& request, const Observer& observer) {
  if (request.limits.tpot_s.value_or(1) <= 0) throw InputError({"--tpot"}, "must be above zero");
  if (request.limits.ttft_s.value_or(1) <= 0) throw InputError({"--ttft"}, "must be above zero");
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  const Machine machine = scenario.machine();
  check_batch_is_free(scenario, request.limits);

  Monitor monitor(observer);
  RunOptions options{.fidelity = request.fidelity, .workers = {request.jobs}};
  options.on_progress = [&](const Progress& progress) {
    if (monitor.is_status_due())
      monitor.status("trying batches, now in " + std::string(progress.activity));
  };
  const VariedKey batch{"llm.batch", {"the batch"}};
  const auto workload_at = [&](Count size) {
    return scenario.with(batch.set_to(std::to_string(size))).workload();
  };
  Capacity found = find_capacity(machine, workload_at, request.limits, options);
  monitor.warn_of_each(found.tried.at(std::max<Count>(1, found.batch)).warnings);
  return {monitor.response(found.batch == 0 ? "no batch fits and keeps the limits" : ""),
          std::move(found)};
}

}  // namespace xsim::studies
