#include "sim/studies/serve/serving_run.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "sim/base/text.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/machine/costs.hpp"
#include "sim/report/text_table.hpp"
#include "sim/serving/costs/whole_step.hpp"
#include "sim/serving/engine/cluster.hpp"
#include "sim/serving/requests/request_file.hpp"
#include "sim/studies/serve/deployment.hpp"

namespace xsim {
namespace {

std::vector<CheckedStep> check_steps(const ServingCase& served, serving::ModelCosts& costs,
                                     const std::vector<serving::StepShape>& shapes,
                                     const CostLibrary& library) {
  const Fidelity fidelity = library.run_options().fidelity;
  const std::vector<double> whole_s = job_values(
      library.monitor().workers(library.run_options().workers.processes, "checked", "steps"),
      shapes.size(), [&](std::size_t i) {
        const Workload step =
            serving::whole_step(costs.llm(), shapes[i], served.settings.graphs, costs.machine());
        return simulate(costs.machine(), step, {fidelity}).total.time_s;
      });
  serving::SimulatedSteps timer(costs, served.settings.graphs);
  std::vector<CheckedStep> checked;
  checked.reserve(shapes.size());
  for (const serving::StepShape& shape : shapes)
    checked.push_back({shape, timer.cost({&shape, 1}).total().seconds, whole_s[checked.size()]});
  return checked;
}

void warn_of_outcome(const ServingCase& served, const serving::System& system, ServingRun& run) {
  const serving::Summary& summary = run.summary;
  if (summary.rejected > 0) {
    const auto first = std::ranges::find_if(run.log.sequences, &serving::Sequence::is_rejected);
    run.warnings.push_back(fmt::format(
        "{} of {} requests can never fit the KV cache, and are rejected; the first is request {}, "
        "with {} + {} tokens",
        summary.rejected, run.log.sequences.size(), first - run.log.sequences.begin(),
        first->request->input_tokens, first->request->output_tokens));
  }
  if (summary.queue_growth)
    run.warnings.push_back(fmt::format(
        "the system is overloaded: it serves about {} of the offered load, so the latencies grow "
        "for as long as requests come",
        format_percent(1 / (1 + *summary.queue_growth))));
  const serving::LoadSettings& load = served.settings.load;
  if (summary.is_unsettled && !summary.queue_growth && load.rate > 0)
    run.warnings.emplace_back(
        "the run is too short to show whether the system keeps up with this rate; raise "
        "serving.count");
  if (load.count > 0 && load.count < load.concurrency)
    run.warnings.push_back(
        fmt::format("only {} of the {} clients send a request; raise serving.count", load.count,
                    load.concurrency));
  Count longest = 0;
  for (const serving::Request& request : run.traffic->requests)
    longest = std::max<Count>(longest, request.input_tokens + request.output_tokens - 1);
  add_once(run.warnings, served.llm.model.position_warning(longest));
  if (run.limits.tpot_s && summary.tpot.empty() && summary.completed > 0)
    run.warnings.emplace_back(
        "the limit of tpot has no effect, since no request has a second token");
  if (system.policy.prefix_cache && !system.fleet.kv.is_shareable() &&
      std::ranges::any_of(run.traffic->requests, &serving::Request::prefix_tokens))
    run.warnings.emplace_back(
        "no prefix is cached, since the model has sliding windows or recurrent states");
}

}  // namespace

serving::Traffic traffic_of(const ServingCase& served) {
  const serving::LoadSettings& load = served.settings.load;
  serving::Traffic traffic;
  if (served.trace.empty()) {
    const Count usual =
        load.rate > 0 ? 1000 : std::min(serving::max_requests, 10 * load.concurrency);
    const LlmRequest& lengths = served.llm.request;
    traffic = serving::draw_traffic(
        {load.rate, load.concurrency, load.count > 0 ? load.count : usual,
         lengths.prompt_tokens > 0 ? lengths.prompt_tokens : usual_prompt_tokens,
         lengths.output_tokens > 0 ? lengths.output_tokens : usual_output_tokens, load.length_ratio,
         load.shared_prefix_tokens, served.settings.seed});
  } else {
    traffic = serving::read_request_file(served.trace, load.count);
    for (serving::Request& request : traffic.requests) request.arrival_s /= load.speedup;
  }
  if (traffic.requests.back().arrival_s > serving::latest_arrival_s)
    throw InputError(served.settings.place_of(served.trace.empty() ? "rate" : "speedup"),
                     "the requests would arrive over more than 30 days");
  return traffic;
}

ServingRun run_serving(const ServingCase& served, serving::Traffic traffic, CostLibrary& library,
                       const serving::Recording& recording) {
  if (recording.samples > 0 &&
      (!serving::has_whole_steps(served.llm.model) || served.settings.policy.draft_tokens > 0))
    throw InputError({"--check-steps"},
                     "only steps of full or sliding attention, without drafts, can run whole");
  const Deployment deployment(served, library);
  const serving::System& system = deployment.system();
  const std::string& engine = served.machine.stack.engine;
  ServingRun run{.machine = served.machine.name,
                 .workload = served.llm.name,
                 .engine = engine.empty() ? "none" : std::filesystem::path(engine).stem().string(),
                 .fidelity = library.run_options().fidelity,
                 .traffic = std::make_unique<const serving::Traffic>(std::move(traffic)),
                 .log = {},
                 .summary = {},
                 .limits = served.settings.limits,
                 .chips = system.chips(),
                 .workers = system.fleet.workers,
                 .prefill_workers = system.prefill ? system.prefill->workers : 0,
                 .kv_tokens = system.fleet.kv.layers.empty()
                                  ? 0
                                  : system.fleet.blocks * system.fleet.kv.block_tokens,
                 .area_mm2 = deployment.area_mm2 * real(system.chips()),
                 .chip_hour_price = served.machine.chip_hour_price,
                 .checked_steps = {},
                 .notes = deployment.notes,
                 .warnings = served.warnings};
  for (const serving::Fleet* fleet : {&system.fleet, system.prefill ? &*system.prefill : nullptr})
    run.all_blocks += fleet != nullptr ? fleet->workers * fleet->ranks * fleet->blocks : 0;
  for (const std::vector<std::string>* more : {&deployment.warnings, &run.traffic->warnings})
    run.warnings.insert(run.warnings.end(), more->begin(), more->end());

  Monitor& monitor = library.monitor();
  run.log = serving::run_system(system, *run.traffic, recording, [&](Count ended) {
    if (monitor.is_status_due())
      monitor.status(fmt::format("served {} of {} requests", ended, run.traffic->requests.size()));
  });
  run.summary = serving::summarise_run(run.log, *run.traffic, run.limits);
  run.energy_j =
      run.log.joules + static_watts(served.machine) * real(run.chips) * run.summary.duration_s;
  warn_of_outcome(served, system, run);
  if (recording.samples > 0)
    run.checked_steps = check_steps(served, deployment.costs(), run.log.sampled_steps, library);
  return run;
}

}  // namespace xsim
