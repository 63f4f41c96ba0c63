#include "sim/studies/advise/advice.hpp"

#include <algorithm>

#include "sim/jobs/job_values.hpp"

namespace xsim {
namespace {

/// A worker's result for one run.
struct Reply {
  Outcome outcome{};
  std::vector<std::string> warnings{};
  std::string error{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(outcome.time_s, outcome.energy_j, outcome.area_mm2, outcome.margin_s, warnings, error);
  }
};

TriedRemedy judged(const Remedy& remedy, const Reply& reply, const RunResult& usual) {
  TriedRemedy trial{.remedy = remedy, .outcome = reply.outcome, .error = reply.error};
  if (!trial.error.empty()) return trial;
  const Outcome before = Outcome::of(usual);
  const Outcome& after = reply.outcome;
  const double work = real(remedy.work);
  trial.speedup = share(work * before.time_s, after.time_s);
  trial.is_tie = is_tie(work * before.time_s, work * before.margin_s, after.time_s, after.margin_s);
  trial.energy_ratio = before.energy_j > 0 ? after.energy_j / (work * before.energy_j) : 1;
  trial.area_ratio = before.area_mm2 > 0 ? after.area_mm2 / before.area_mm2 : 1;
  for (const std::string& warning : reply.warnings) {
    if (std::ranges::count(usual.warnings, warning) == 0) trial.warnings.push_back(warning);
  }
  return trial;
}

}  // namespace

void try_remedies(Advice& advice, const std::vector<Remedy>& remedies, Count max_tried,
                  const Workers& workers,
                  const std::function<RunResult(const Overrides&)>& run_with) {
  const Count count = std::min(max_tried, std::ssize(remedies));
  advice.untried.assign(remedies.begin() + count, remedies.end());
  const std::vector<Reply> replies = job_values(workers, count, [&](std::size_t i) {
    try {
      const RunResult run = run_with(remedies[i].overrides);
      return Reply{Outcome::of(run), run.warnings};
    } catch (const InputError& error) {
      return Reply{.error = error.what()};
    }
  });
  for (std::size_t i = 0; i < replies.size(); ++i)
    advice.trials.push_back(judged(remedies[i], replies[i], advice.run));
  std::ranges::stable_sort(advice.trials, std::greater(), &TriedRemedy::speedup);
}

}  // namespace xsim
