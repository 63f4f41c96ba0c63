#include "sim/studies/plan/sizing.hpp"

#include <fmt/format.h>

#include "sim/studies/serve/serving_report.hpp"

namespace xsim {
namespace {

/// One run, held against the limits.
struct Trial {
  Choice changes;
  Count replicas = 0;
  double ttft_s = 0;
  double tpot_s = 0;
  /// The larger of the two over its limit.
  double strain = 0;
  /// Empty if it meets the limits.
  std::string failed;
  Json serving;
  std::vector<std::string> warnings;

  [[nodiscard]] bool is_better_than(const Trial& other) const {
    const auto rank = [](const Trial& trial) {
      return std::tuple(!trial.failed.empty(), trial.failed.empty() ? trial.replicas : 0,
                        trial.failed == "memory", trial.strain);
    };
    return rank(*this) < rank(other);
  }
};

class Sizer {
 public:
  Sizer(const Candidate& candidate, const PlanGoal& goal, CostLibrary& library)
      : candidate_(candidate),
        goal_(goal),
        library_(library),
        base_(read_serving_case(candidate.scenario, *candidate.machine)),
        is_fixed_(is_given(base_, "serving.replicas")),
        max_replicas_((goal.max_chips - candidate.fixed_chips) / candidate.chips) {}

  Json size() {
    std::optional<Trial> best;
    for (const Choice& limits : step_limits_for(base_)) {
      Trial own = is_fixed_ ? attempt(limits, base_.settings.replicas) : fewest(limits, best);
      if (!best || own.is_better_than(*best)) best = std::move(own);
    }
    return entry_of(best.value());
  }

 private:
  Trial attempt(Choice changes, Count replicas) {
    if (!is_fixed_) changes.push_back(planned("serving.replicas", std::to_string(replicas)));
    Trial trial = run(changes);
    trial.replicas = replicas;
    return trial;
  }

  Trial run(const Choice& changes) {
    Scenario scenario = candidate_.scenario;
    for (const Override& change : changes) scenario.set(change);
    const ServingCase served = read_serving_case(scenario, *candidate_.machine);
    const ServingRun run = run_serving(served, traffic_of(served), library_);
    const Count count = std::ssize(run.traffic->requests);
    if (constexpr Count max_count = 200'000; candidate_.may_lengthen && run.summary.is_unsettled &&
                                             !run.summary.queue_growth && count < max_count) {
      Choice longer = changes;
      longer.push_back(planned("serving.count", std::to_string(std::min(4 * count, max_count))));
      return this->run(longer);
    }
    const auto figure = [&](const serving::Distribution& times) {
      return times.empty() ? 0 : goal_.quantile ? times.quantile(*goal_.quantile) : times.mean();
    };
    Trial trial{changes, 0,  figure(run.summary.ttft),     figure(run.summary.tpot),
                0,       "", to_json(serving_fields(run)), run.warnings};
    const double of_ttft = share(trial.ttft_s, run.limits.ttft_s.value_or(0));
    const double of_tpot = share(trial.tpot_s, run.limits.tpot_s.value_or(0));
    trial.strain = std::max(of_ttft, of_tpot);
    if (trial.strain > 1) trial.failed = of_ttft > of_tpot ? "ttft" : "tpot";
    if (run.summary.queue_growth) trial.failed = "rate";
    if (run.summary.rejected > 0) trial.failed = "memory";
    return trial;
  }

  /// Other step limits are only worth what they save of the `best` so far.
  Trial fewest(const Choice& limits, const std::optional<Trial>& best) {
    Count too_few = 0;
    Trial enough = attempt(limits, best ? best->replicas : 1);
    while (!enough.failed.empty()) {
      if (best || enough.replicas == max_replicas_ || enough.failed == "memory") return enough;
      too_few = enough.replicas;
      enough = attempt(limits, std::min(2 * too_few, max_replicas_));
    }
    for (bool is_near = best.has_value(); enough.replicas - too_few > 1; is_near = false) {
      Trial fewer =
          attempt(limits, is_near ? enough.replicas - 1 : (too_few + enough.replicas) / 2);
      if (fewer.failed.empty()) {
        enough = std::move(fewer);
      } else {
        too_few = fewer.replicas;
      }
    }
    return enough;
  }

  [[nodiscard]] Override load_times(double factor) const {
    const serving::LoadSettings& load = base_.settings.load;
    if (load.concurrency > 0) {
      const Count clients = rounded(factor * real(load.concurrency));
      return planned("serving.concurrency",
                     std::to_string(std::clamp<Count>(clients, 1, serving::max_requests)));
    }
    const double value = factor * (load.requests ? load.speedup : load.rate);
    return planned(load.requests ? "serving.speedup" : "serving.rate",
                   fmt::format("{}", std::clamp(value, 0.001, 1e6)));
  }

  Json curve_of(const Trial& plan) {
    Json curve = Json::array();
    for (const double factor : {0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0}) {
      Choice changes = plan.changes;
      changes.push_back(load_times(factor));
      const Trial trial = factor == 1 ? plan : run(changes);
      curve.push_back(
          {{"load", factor},
           {"requests_per_s", trial.serving["requests_per_s"]},
           {"output_tokens_per_s_per_chip", trial.serving["output_tokens_per_s_per_chip"]},
           {"ttft_s", trial.ttft_s},
           {"tpot_s", trial.tpot_s},
           {"meets_limits", trial.failed.empty()}});
    }
    return curve;
  }

  Json entry_of(const Trial& trial) {
    Json settings = Json::object();
    for (const Choice* changes : {&candidate_.changes, &trial.changes}) {
      for (const Override& change : *changes)
        settings[fmt::to_string(fmt::join(change.path, "."))] = change.value.flow_text();
    }
    const Count chips = trial.serving["chips"];
    Json entry{{"machine", base_.machine.name},
               {"chips", chips},
               {"cost_per_hour", candidate_.price ? Json(*candidate_.price * real(chips)) : Json()},
               {"settings", settings},
               {"ttft_s", trial.ttft_s},
               {"tpot_s", trial.tpot_s},
               {"strain", trial.strain},
               {"serving", trial.serving},
               {"warnings", trial.warnings}};
    if (trial.failed.empty()) {
      entry["curve"] = curve_of(trial);
    } else {
      entry["failed"] = trial.failed;
    }
    return entry;
  }

  const Candidate& candidate_;
  const PlanGoal& goal_;
  CostLibrary& library_;
  ServingCase base_;
  /// The user has set the replicas.
  bool is_fixed_;
  Count max_replicas_;
};

}  // namespace

Json size_candidate(const Candidate& candidate, const PlanGoal& goal, CostLibrary& library) {
  return Sizer(candidate, goal, library).size();
}

}  // namespace xsim
