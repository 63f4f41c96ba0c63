#include "sim/studies/plan/study.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "sim/studies/serve/deployment.hpp"

namespace xsim::studies {
namespace {

Scenario with_choice(Scenario scenario, const Choice& choice) {
  for (const Override& change : choice) scenario.set(change);
  return scenario;
}

Choice joined(Choice first, const Choice& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A queue needs minutes to show whether it grows.
Choice long_enough(const ServingCase& served) {
  const serving::LoadSettings& load = served.settings.load;
  if (load.rate == 0 || load.count > 0) return {};
  const Count count = std::clamp<Count>(rounded(120 * load.rate), 1000, 50'000);
  return {planned("serving.count", std::to_string(count))};
}

class Planner {
 public:
  Planner(const PlanRequest& request, Monitor& monitor) : request_(request), monitor_(monitor) {
    CostLibrary library(request.fidelity, 1, request.cache, monitor);
    for (const Scenario& scenario :
         read_scenarios(request.machines, request.workload, request.overrides)) {
      const Node& machine = machines_.emplace_back(read_machine_of(scenario));
      for (const Choice& varied : grid_of(request.axes))
        add_machine(scenario, machine, varied, library);
    }
    const bool has_prices = std::ranges::all_of(
        candidates_, [](const Candidate& candidate) { return candidate.price.has_value(); });
    plans_.order = request.order.value_or(has_prices ? PlanOrder::cost : PlanOrder::chips);
    if (plans_.order == PlanOrder::cost && !has_prices)
      throw InputError({"--rank"}, "cost needs a chip_hour_price for every machine");
    plans_.quantile = request.goal.quantile;
    plans_.fidelity = request.fidelity;
  }

  /// Candidates with as many chips in a replica run together, the smallest first. One whose single
  /// replica exceeds the best plan so far cannot win.
  Plans search() && {
    std::ranges::stable_sort(candidates_, {}, &Candidate::chips);
    for (auto next = candidates_.begin(); next != candidates_.end();) {
      std::vector<const Candidate*> wave;
      for (const Count chips = next->chips; next != candidates_.end() && next->chips == chips;
           ++next) {
        if (plans_.met.empty() ||
            merit_of(next->chips + next->fixed_chips, next->price) <= merit_of(plans_.met.front()))
          wave.push_back(&*next);
      }
      size_all(wave);
    }
    std::ranges::stable_sort(plans_.missed, {}, [](const Json& miss) {
      return std::pair(miss["failed"] == "memory", miss["strain"].get<double>());
    });
    return std::move(plans_);
  }

 private:
  void check_goal(const ServingCase& served) {
    const serving::Limits& limits = served.settings.limits;
    if (!limits.ttft_s && !limits.tpot_s)
      throw InputError({}, "there is no limit to plan for; give --ttft, --tpot or both");
    if (!served.trace.empty() && !std::filesystem::is_regular_file(served.trace))
      throw InputError({served.trace}, "each trial reads this again, so it must be a plain file");
    if (!plans_.workload.empty()) {
      if (limits.ttft_s == plans_.limits.ttft_s && limits.tpot_s == plans_.limits.tpot_s) return;
      throw InputError({"--vary"},
                       "plans are ranked under one set of limits, so these cannot vary");
    }
    plans_.workload = served.llm.name;
    plans_.limits = limits;
    // A bad trace is the user's mistake, and not one layout's.
    static_cast<void>(traffic_of(served));
  }

  void add_machine(const Scenario& given, const Node& machine, const Choice& varied,
                   CostLibrary& library) {
    const ServingCase served = read_serving_case(with_choice(given, varied), machine);
    check_goal(served);
    const Count node = node_chips(served.machine);
    for (const Choice& precision : precisions_for(served)) {
      Count smallest = 0;
      for (const Choice& layout : layouts_for(served, request_.goal.max_chips)) {
        const Choice changes =
            joined(joined(varied, precision), joined(layout, long_enough(served)));
        std::optional<Candidate> candidate = candidate_of(
            {with_choice(given, changes), &machine, changes, 1, {}}, layout.empty(), library);
        if (!candidate) continue;
        candidate->may_lengthen = !long_enough(served).empty();
        if (smallest == 0) smallest = candidate->chips;
        // A replica spans nodes only for the memory's sake.
        if (candidate->chips > std::max(node, 2 * smallest)) break;
        candidates_.push_back(*std::move(candidate));
      }
    }
  }

  /// Empty if the layout does not work, which is an error if it `is_users`.
  std::optional<Candidate> candidate_of(Candidate candidate, bool is_users, CostLibrary& library) {
    try {
      const ServingCase served = read_serving_case(candidate.scenario, *candidate.machine);
      const Deployment deployment(served, library);
      const serving::System& system = deployment.system();
      candidate.chips = system.fleet.chips() / served.settings.replicas;
      candidate.fixed_chips = system.chips() - system.fleet.chips();
      candidate.price = served.machine.chip_hour_price;
      if (system.chips() <= request_.goal.max_chips) return candidate;
      plans_.obstacle =
          fmt::format("it takes {} chips, which is more than --max-chips", system.chips());
    } catch (const DoesNotFit& error) {
      plans_.obstacle = std::string("the memory is too small: ") + error.what();
    } catch (const InputError& error) {
      if (is_users) throw;
      if (plans_.obstacle.empty()) plans_.obstacle = error.what();
    }
    return std::nullopt;
  }

  [[nodiscard]] double merit_of(Count chips, std::optional<double> price) const {
    return real(chips) * (plans_.order == PlanOrder::cost ? price.value() : 1);
  }
  [[nodiscard]] double merit_of(const Json& plan) const {
    return plan[plans_.order == PlanOrder::cost ? "cost_per_hour" : "chips"];
  }

  void size_all(const std::vector<const Candidate*>& wave) {
    std::vector<Json> entries(wave.size());
    std::vector<std::string> refusals(wave.size());
    const auto job = [&](std::size_t i) {
      Monitor silent({});
      CostLibrary library(request_.fidelity, 1, request_.cache, silent);
      Json entry = size_candidate(*wave[i], request_.goal, library);
      entry["cache_warnings"] = silent.response().warnings;
      return json_text(entry);
    };
    const auto show = [&](std::size_t done, std::size_t all) {
      monitor_.status(fmt::format("sized {} of {} layouts with {} chips in a replica", done, all,
                                  wave.front()->chips));
    };
    Workers{request_.jobs, show}.stream(wave.size(), job, [&](std::size_t i, JobAnswer answer) {
      if (answer.outcome == JobAnswer::Outcome::bad_input) {
        refusals[i] = answer.text;
        return;
      }
      entries[i] = Json::parse(text_of(std::move(answer)));
      monitor_.step(plan_line(entries[i]));
    });
    for (std::size_t i = 0; i < wave.size(); ++i) {
      if (refusals[i].empty()) {
        add(std::move(entries[i]), *wave[i]);
      } else if (plans_.met.empty() && plans_.missed.empty()) {
        throw InputError({}, refusals[i]);
      } else {
        // Only a simulation finds out that the network cannot hold a layout.
        monitor_.warn(
            fmt::format("a layout of {} chips is left out: {}", wave[i]->chips, refusals[i]));
      }
    }
    std::ranges::stable_sort(plans_.met, {}, [&](const Json& plan) {
      return std::pair(merit_of(plan), plan["strain"].get<double>());
    });
  }

  void add(Json entry, const Candidate& candidate) {
    if (!entry["cache_warnings"].empty() && !std::exchange(has_warned_of_cache_, true))
      monitor_.warn(entry["cache_warnings"].front());
    entry.erase("cache_warnings");
    entry["arguments"] = Json::array({candidate.scenario.config, request_.workload});
    (entry.contains("failed") ? plans_.missed : plans_.met).push_back(std::move(entry));
  }

  const PlanRequest& request_;
  Monitor& monitor_;
  std::list<Node> machines_;
  std::vector<Candidate> candidates_;
  Plans plans_;
  bool has_warned_of_cache_ = false;
};

}  // namespace

PlanResponse plan(const PlanRequest& request, const Observer& observer) {
  Monitor monitor(observer);
  Plans plans = Planner(request, monitor).search();
  if (const auto& shown = plans.met.empty() ? plans.missed : plans.met; !shown.empty())
    monitor.warn_of_each(shown.front()["warnings"].get<std::vector<std::string>>());
  return {monitor.response(plans.met.empty() ? failure_of(plans) : ""), std::move(plans)};
}

}  // namespace xsim::studies
