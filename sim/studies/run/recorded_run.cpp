#include "sim/studies/run/recorded_run.hpp"

#include "sim/report/budget_report.hpp"

namespace xsim::studies {

RunResponse recorded_run(const Machine& machine, const Recording& recording, RunOptions options,
                         Monitor& monitor,
                         const std::function<RunResult(const RunOptions&)>& simulation) {
  if (recording.dram_log != nullptr && options.fidelity != Fidelity::exact)
    throw InputError({"--dram-log"}, "only an exact run has every command; add --fidelity exact");
  if (recording.timeline && options.fidelity == Fidelity::roofline) {
    throw InputError(recording.timeline_where,
                     "the roofline simulates nothing; use --fidelity fast or exact");
  }
  std::optional<TimelineRecorder> recorder;
  if (recording.timeline) options.timeline = &recorder.emplace(*recording.timeline);
  options.dram_log = recording.dram_log;
  RunResult result = simulation(options);

  std::optional<Timeline> timeline;
  if (recorder) {
    timeline = located(recording.timeline_where, "", [&] { return recorder->draw(result); });
    monitor.warn_of_each(timeline->warnings);
  }
  monitor.warn_of_each(result.warnings);
  return {monitor.response(describe_misses(budgets_of(result))), machine, std::move(result),
          std::move(timeline)};
}

}  // namespace xsim::studies
