#include "sim/studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace xsim {
namespace {

using Status = SweepPoint::Status;

std::string breaks(const std::vector<std::string>& constraints) {
  return fmt::format("breaks {}", fmt::join(constraints, ", "));
}

/// Finds each point's key and roofline, or why it is invalid.
std::vector<SweepPoint> survey(const SweepContext& context) {
  const DesignSpace& space = context.space;
  std::vector<SweepPoint> points(space.size());
  context.watch.begin("checked", points.size());
  const auto job = [&](std::size_t i) {
    const Design design = space.design_at(i);
    if (design.served) return json_text({design.key, 0, 0, 0, Json::array()});
    const Json bound = record_of(design, Fidelity::roofline);
    const Merit merit = Merit::of(bound);
    return json_text({design.key, merit.time_s, merit.energy_j, merit.area_mm2,
                      violations(space.spec(), bound, true)});
  };
  run_jobs(context, points.size(), job, [&](std::size_t i, const JobAnswer& answer) {
    if (answer.outcome != JobAnswer::Outcome::done) {
      points[i] = {Status::failed, {}, "", reason_of(answer)};
      return;
    }
    const Json found = Json::parse(answer.text);
    const auto broken = found[4].get<std::vector<std::string>>();
    points[i] = {Status::pending, {found[1], found[2], found[3]}, found[0], ""};
    if (!space.spec().screen || broken.empty()) return;
    points[i].status = Status::screened;
    points[i].reason = "its roofline " + breaks(broken);
  });
  if (std::ranges::count(points, Status::failed, &SweepPoint::status) == std::ssize(points))
    throw InputError({}, points.front().reason + " (no point is valid)");
  return points;
}

class Sweep {
 public:
  Sweep(const SweepContext& context, const Executor& execute)
      : context_(context), execute_(execute), result_{survey(context)} {}

  SweepResult run() && {
    std::vector<std::size_t> waiting;
    for (std::size_t i = 0; i < result_.points.size(); ++i) {
      if (at(i).status == Status::pending) waiting.push_back(i);
    }
    is_stored_.resize(result_.points.size());
    for (const std::size_t i : waiting) is_stored_[i] = context_.store.find(at(i).key).has_value();
    context_.watch.begin("simulated", waiting.size() - std::ranges::count(is_stored_, true));
    if (context_.space.spec().screen) {
      run_in_waves(std::move(waiting));
    } else {
      run_points(waiting);
    }
    for (SweepPoint& point : result_.points) {
      if (point.status == Status::dominated && !front_.beats(point.merit))
        point.status = Status::pareto;
    }
    return std::move(result_);
  }

 private:
  SweepPoint& at(std::size_t i) { return result_.points[i]; }

  /// The most promising points run first, and each wave prunes later points whose roofline it
  /// dominates. The waves follow from the rooflines alone, so neither the workers nor what is
  /// stored can change the outcome.
  void run_in_waves(std::vector<std::size_t> waiting) {
    std::ranges::stable_sort(waiting, {}, [&](std::size_t i) {
      return at(i).merit.time_s * at(i).merit.energy_j * at(i).merit.area_mm2;
    });
    for (std::size_t wave = 2; !waiting.empty(); wave *= 2) {
      const auto end = waiting.begin() + std::min(wave, waiting.size());
      run_points({waiting.begin(), end});
      waiting.erase(waiting.begin(), end);
      std::erase_if(waiting, [&](std::size_t i) { return screen_out(i); });
    }
  }

  bool screen_out(std::size_t i) {
    const Merit& bound = at(i).merit;
    if (!front_.beats({bound.time_s * bound_slack, bound.energy_j * bound_slack, bound.area_mm2}))
      return false;
    at(i).status = Status::screened;
    at(i).reason = "another point beats its roofline";
    if (!is_stored_[i]) context_.watch.drop(1);
    return true;
  }

  void run_points(std::span<const std::size_t> wanted) {
    std::vector<PointTask> tasks;
    for (const std::size_t i : wanted) {
      if (!is_stored_[i]) tasks.push_back({i, at(i).key});
    }
    result_.reused += wanted.size() - tasks.size();
    // Two points may come to the same design. The order of the keys also mixes slow points with
    // quick ones, which evens out the batches and the estimate of the time left.
    std::ranges::stable_sort(tasks, {}, &PointTask::key);
    const auto twins = std::ranges::unique(tasks, {}, &PointTask::key);
    context_.watch.drop(twins.size());
    tasks.erase(twins.begin(), twins.end());
    result_.simulated += tasks.size();
    if (!tasks.empty()) execute_(tasks);
    for (const std::size_t i : wanted) collect(at(i));
  }

  void collect(SweepPoint& point) {
    context_.watch.update();
    const Json record =
        context_.store.find(point.key).value_or(Json{{"error", "its file was removed"}});
    if (record.contains("error")) {
      point.status = Status::failed;
      point.reason = record["error"];
      return;
    }
    point.merit = Merit::of(record);
    const std::vector<std::string> broken = violations(context_.space.spec(), record, false);
    point.status = broken.empty() ? Status::dominated : Status::infeasible;
    if (broken.empty()) {
      front_.add(point.merit);
    } else {
      point.reason = breaks(broken);
    }
  }

  const SweepContext& context_;
  const Executor& execute_;
  SweepResult result_;
  std::vector<bool> is_stored_;
  Front front_;
};

}  // namespace

SweepResult run_sweep(const SweepContext& context, const Executor& execute) {
  return Sweep(context, execute).run();
}

}  // namespace xsim
