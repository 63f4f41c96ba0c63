#include "sim/cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/warning.hpp"

namespace xsim {
namespace {

std::string progress_text(const Progress& progress) {
  const std::string whole = progress.at_least_s > progress.simulated_s
                                ? " of at least " + format_seconds(progress.at_least_s)
                                : "";
  return fmt::format("simulated {}{}, now in {:.30}", format_seconds(progress.simulated_s), whole,
                     printable(progress.activity));
}

/// Tells, from the pace of its first seconds, that a run will take hours.
class PaceWatch {
 public:
  void check(const Progress& progress, ProgressLine& line) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    if (has_warned_ || taken < std::chrono::seconds(2) || progress.simulated_s <= 0) return;
    const double hours = taken.count() * (progress.at_least_s / progress.simulated_s - 1) / 3600;
    if (hours < 1) return;
    has_warned_ = true;
    line.wipe();
    print_warning(fmt::format(
        "at this pace the exact run takes {:.1f} hours or more; `--fidelity fast` samples it",
        hours));
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool has_warned_ = false;
};

}  // namespace

RunResult run_with_progress(RunOptions options, const Simulation& simulation) {
  ProgressLine line;
  PaceWatch pace;
  const bool is_exact = options.fidelity == Fidelity::exact;
  if (is_exact || isatty(STDERR_FILENO) != 0) {
    options.on_progress = [&, is_exact](const Progress& progress) {
      if (is_exact) pace.check(progress, line);
      if (line.is_due()) line.show(progress_text(progress));
    };
  }
  return simulation(options);
}

Workers workers_with_progress(const Arguments& arguments, ProgressLine& line, std::string verb,
                              std::string jobs) {
  return {arguments.jobs, [&line, verb = std::move(verb), jobs = std::move(jobs)](std::size_t done,
                                                                                  std::size_t all) {
            line.show(fmt::format("{} {} of {} {}", verb, done, all, jobs));
          }};
}

void print_warnings(const RunResult& result, const std::string& prefix) {
  for (const std::string& warning : result.warnings) print_warning(prefix + warning);
}

void print_input_warnings(const Machine& machine, const Workload& workload) {
  for (const std::string& warning : machine.caveats) print_warning(warning);
  for (const std::string& warning : workload.warnings) print_warning(warning);
}

}  // namespace xsim
