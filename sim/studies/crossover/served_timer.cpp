#include "sim/studies/crossover/served_timer.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/base/text.hpp"
#include "sim/studies/serve/deployment.hpp"
#include "sim/studies/serve/serving_run.hpp"

namespace xsim {
namespace {

Scenario with_clients(const Scenario& scenario, Count clients) {
  return scenario.with(
      VariedKey{"serving.concurrency", {"--metric"}}.set_to(std::to_string(clients)));
}

/// Output tokens a second, of the requests that keep their limits.
double goodput_of(const ServingRun& run) {
  Count tokens = 0;
  for (const serving::Sequence& sequence : run.log.sequences)
    tokens += run.limits.are_kept_by(sequence) ? sequence.made : 0;
  return share(real(tokens), run.summary.duration_s);
}

double cost_of(const ServingRun& run, Metric metric) {
  const serving::Summary& summary = run.summary;
  switch (metric) {
    case Metric::time: return summary.latency.mean();
    case Metric::ttft: return summary.ttft.mean();
    case Metric::tpot:
      if (summary.tpot.empty())
        throw InputError({"--metric"}, "tpot needs requests with at least two output tokens");
      return summary.tpot.mean();
    case Metric::energy: return run.energy_j / real(summary.output_tokens);
    case Metric::throughput: return share(real(run.chips), goodput_of(run));
    case Metric::cost:
      return share(run.chip_hour_price.value() / 3600 * real(run.chips) * 1e6, goodput_of(run));
  }
  return 0;
}

TimeLimiter limit_of(const ServingRun& run, Metric metric) {
  const serving::Summary& summary = run.summary;
  if (Objective{metric}.has_limits() && 20 * summary.within_limits < 19 * summary.completed)
    return {late};
  if (summary.queue_growth) return {"the growing queue"};
  if (summary.preemptions > 0) return {"the size of the KV cache"};
  return {};
}

const char* obstacle_of(const ServingRun& run, Metric metric, double cost) {
  if (cost <= 0) return "keeps the latency limits for no request";
  // While the queue grows, a latency depends on how long the run lasts.
  return run.summary.queue_growth && Objective{metric}.is_time() ? "is overloaded" : "";
}

Trial served_once(const ServingCase& served, Metric metric, CostLibrary& library,
                  std::vector<std::string>& warnings) {
  try {
    const ServingRun run = run_serving(served, traffic_of(served), library);
    if (run.summary.rejected > 0) return {.reason = "", .obstacle = no_room};
    // Those of the case were given when it was checked, and an overload shows as its limit.
    if (!run.summary.queue_growth)
      warnings.insert(warnings.end(), run.warnings.begin() + std::ssize(served.warnings),
                      run.warnings.end());
    const double cost = cost_of(run, metric);
    if (cost <= 0 && !Objective{metric}.has_limits()) return {"the machine spends no energy on it"};
    return {.reason = "",
            .cost = cost,
            .limit = limit_of(run, metric),
            .time_s = Objective{metric}.is_time() ? cost : run.summary.latency.mean(),
            .obstacle = obstacle_of(run, metric, cost),
            .clients = served.settings.load.concurrency};
  } catch (const DoesNotFit&) {
    return {.reason = "", .obstacle = no_room};
  }
}

/// The trial at the number of clients with the lowest cost. The search ends when the cost is 25%
/// above the best, the clients no longer fit, or every sequence slot has one.
Trial served_at_best_load(const Scenario& scenario, const Node& machine, Metric metric,
                          CostLibrary& library, std::vector<std::string>& warnings) {
  Trial best;
  for (Count clients = 1;; clients += std::max<Count>(1, clients / 8)) {
    const ServingCase served = read_serving_case(with_clients(scenario, clients), machine);
    const Trial trial = served_once(served, metric, library, warnings);
    if (clients == 1 || (trial.fits() && trial.cost < best.cost)) best = trial;
    const Count slots = served.settings.policy.max_sequences * served.settings.replicas *
                        served.llm.request.data_parallel;
    if (!trial.fits() || trial.cost > 1.25 * best.cost || clients >= slots) return best;
  }
}

}  // namespace

bool finds_its_load(const Scenario& scenario, Metric metric) {
  const LlmSource llm = load_llm(scenario.document, scenario.changes);
  const Node* keys = llm.document.find("serving");
  return Objective{metric}.has_limits() && (keys == nullptr || !serving::has_load(*keys));
}

std::vector<std::string> check_served(const Variant& variant, Metric metric) {
  const ServingCase served = read_serving_case(
      finds_its_load(variant, metric) ? with_clients(variant, 1) : Scenario(variant),
      read_machine_of(variant));
  if (metric == Metric::cost && served.machine.chip_hour_price.value_or(0) <= 0)
    throw InputError({"--metric"}, fmt::format("cost needs a chip_hour_price for {}",
                                               printable(served.machine.name)));
  std::vector<std::string> warnings = served.warnings;
  const serving::Limits& limits = served.settings.limits;
  if ((limits.ttft_s || limits.tpot_s) && !Objective{metric}.has_limits())
    warnings.emplace_back(
        "the latency limits have no effect, since the metric is neither throughput nor cost");
  return warnings;
}

Timer served_timer(const Axis& axis, Metric metric, CostLibrary& library) {
  // All run in this process, so that they share the costs of their steps.
  return {[axis, metric, &library,
           kinds = std::set<std::string>()](const std::vector<TrialRequest>& requests) mutable {
    std::vector<Trial> trials;
    trials.reserve(requests.size());
    for (const TrialRequest& request : requests) {
      std::vector<std::string> warnings;
      trials.push_back(or_reason([&] {
        const Variant sized = request.variant->at(axis, request.value);
        const Node machine = read_machine_of(sized);
        return finds_its_load(sized, metric)
                   ? served_at_best_load(sized, machine, metric, library, warnings)
                   : served_once(read_serving_case(sized, machine), metric, library, warnings);
      }));
      for (const std::string& warning : warnings) {
        // Warnings that differ only in their numbers are of one kind.
        if (kinds.insert(fmt::to_string(fmt::join(split(warning, "0123456789"), ""))).second)
          library.monitor().warn(fmt::format("{} at {}: {}", printable(request.variant->name),
                                             axis.place(request.value), warning));
      }
    }
    return trials;
  }};
}

}  // namespace xsim
