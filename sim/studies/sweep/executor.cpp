#include "sim/studies/sweep/executor.hpp"

#include <sys/time.h>

#include <cmath>
#include <csignal>
#include <cstring>

#include "sim/compile/placement/placement.hpp"
#include "sim/runtime/simulator.hpp"
#include "sim/studies/serve/serving_report.hpp"

namespace xsim {
namespace {

using Outcome = JobAnswer::Outcome;

/// Kills this process with SIGPROF after so much CPU time in this object's lifetime; 0 is no limit.
/// Unlike wall-clock time, CPU time hardly depends on the computer's load.
class CpuLimit {
 public:
  explicit CpuLimit(double seconds) { set(seconds); }
  CpuLimit(const CpuLimit&) = delete;
  CpuLimit& operator=(const CpuLimit&) = delete;
  ~CpuLimit() { set(0); }

 private:
  static void set(double seconds) {
    const auto micros = static_cast<Count>(std::ceil(std::min(seconds, 1e9) * 1e6));
    const itimerval timer{{}, {micros / 1'000'000, micros % 1'000'000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }
};

/// Its `total` is that of the whole run.
Json serving_record(const ServingCase& served, Fidelity fidelity, const CacheOptions& cache) {
  Monitor monitor({});
  CostLibrary library(fidelity, 1, cache, monitor);
  const ServingRun run = run_serving(served, traffic_of(served), library);
  if (run.summary.completed == 0) throw InputError({}, "no request fits the KV cache");
  monitor.warn_of_each(run.warnings);
  return {{"total",
           {{"time_s", run.summary.duration_s},
            {"energy_j", run.energy_j},
            {"area_mm2", run.area_mm2},
            {"power_w", run.energy_j / run.summary.duration_s}}},
          {"serving", to_json(serving_fields(run))},
          {"fits", run.summary.rejected == 0},
          {"warnings", monitor.response().warnings}};
}

/// Empty if the point's inputs have changed since its key was computed.
std::string run_task(const SweepContext& context, const PointTask& task) {
  const DesignSpace& space = context.space;
  std::optional<Design> design;
  try {
    design = space.design_at(task.point);
  } catch (const InputError&) {
    return "";
  }
  if (design->key != task.key) return "";
  const CpuLimit limit(space.spec().timeout_s);
  if (design->served)
    return json_text(serving_record(*design->served, space.spec().fidelity, context.cache));
  return json_text(record_of(*design, space.spec().fidelity));
}

}  // namespace

Json record_of(const Design& design, Fidelity fidelity) {
  const RunResult result = simulate(design.machine, design.workload, {fidelity});
  Json record{{"total", to_json(total_fields(result))}};
  if (result.llm) record["llm"] = to_json(llm_fields(*result.llm));
  record["fits"] = has_room(design.machine, design.workload);
  record["warnings"] = result.warnings;
  return record;
}

std::string reason_of(const JobAnswer& answer) {
  if (answer.outcome == Outcome::bad_input) return answer.text;
  if (answer.outcome == Outcome::out_of_memory) return "ran out of memory";
  if (answer.outcome == Outcome::failed) return "internal error: " + answer.text;
  return "crashed twice: " + (answer.signal != 0 ? strsignal(answer.signal) : answer.text);
}

void run_jobs(const SweepContext& context, std::size_t jobs,
              const std::function<std::string(std::size_t)>& job,
              const std::function<void(std::size_t, const JobAnswer&)>& take) {
  const Workers workers{context.jobs, [&](std::size_t, std::size_t) { context.watch.update(); }};
  const auto finish = [&](std::size_t i, const JobAnswer& answer) {
    take(i, answer);
    context.watch.advance();
  };
  std::vector<std::size_t> again;
  workers.stream(jobs, job, [&](std::size_t i, const JobAnswer& answer) {
    if (answer.outcome == Outcome::died && answer.signal != SIGPROF) {
      again.push_back(i);
    } else {
      finish(i, answer);
    }
  });
  workers.stream(
      again.size(), [&](std::size_t i) { return job(again[i]); },
      [&](std::size_t i, const JobAnswer& answer) {
        // Ctrl-C kills the workers too, and that is no crash.
        context.watch.update();
        finish(again[i], answer);
      });
}

void run_on_workers(const SweepContext& context, const std::vector<PointTask>& tasks) {
  const Store& store = context.store;
  const auto job = [&](std::size_t i) {
    // Another sweep in this folder may have got there first.
    if (store.find(tasks[i].key)) return json_text(nullptr);
    return run_task(context, tasks[i]);
  };
  run_jobs(context, tasks.size(), job, [&](std::size_t i, const JobAnswer& answer) {
    if (answer.signal == SIGPROF) {
      store.put_timeout(tasks[i].key);
    } else if (answer.outcome != Outcome::done) {
      store.put_failure(tasks[i].key, reason_of(answer));
    } else if (answer.text.empty()) {
      throw InputError({}, "xsim or an input file has changed since the sweep began; run it again");
    } else if (const Json record = Json::parse(answer.text); !record.is_null()) {
      store.put(tasks[i].key, record);
    }
  });
}

}  // namespace xsim
