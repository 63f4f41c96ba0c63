#include "sim/studies/common/monitor.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {
namespace {

std::string progress_text(const Progress& progress) {
  const std::string whole = progress.at_least_s > progress.simulated_s
                                ? " of at least " + format_seconds(progress.at_least_s)
                                : "";
  return fmt::format("simulated {}{}, now in {:.30}", format_seconds(progress.simulated_s), whole,
                     printable(progress.activity));
}

}  // namespace

bool Monitor::is_status_due() {
  if (!observer_.on_status) return false;
  const Time now = std::chrono::steady_clock::now();
  if (now < next_status_) return false;
  next_status_ = now + std::chrono::milliseconds(100);
  return true;
}

void Monitor::status(const std::string& text) const {
  if (observer_.on_status) observer_.on_status(text);
}

void Monitor::step(const std::string& text) const {
  if (observer_.on_step) observer_.on_step(text);
}

void Monitor::warn(const std::string& warning) {
  warnings_.push_back(warning);
  if (observer_.on_warning) observer_.on_warning(warning);
}

void Monitor::warn_of_each(const std::vector<std::string>& warnings, const std::string& prefix) {
  for (const std::string& warning : warnings) warn(prefix + warning);
}

void Monitor::warn_of_inputs(const Machine& machine, const Workload& workload) {
  warn_of_each(machine.caveats);
  warn_of_each(workload.warnings);
}

void Monitor::warn_of_unused_jobs(Count jobs, const std::string& reason) {
  if (jobs > 1) warn("--jobs: this has no effect, since " + reason);
}

Workers Monitor::workers(Count jobs, std::string verb, std::string noun) const {
  return {jobs, [this, verb = std::move(verb), noun = std::move(noun)](std::size_t done,
                                                                       std::size_t all) {
            status(fmt::format("{} {} of {} {}", verb, done, all, noun));
          }};
}

RunOptions Monitor::run_options(Fidelity fidelity, Count jobs) {
  RunOptions options{.fidelity = fidelity, .workers = {jobs}};
  exact_start_.reset();
  if (fidelity == Fidelity::exact) exact_start_ = std::chrono::steady_clock::now();
  if (!exact_start_ && !observer_.on_status) return options;
  options.on_progress = [this](const Progress& progress) {
    check_pace(progress);
    if (is_status_due()) status(progress_text(progress));
  };
  return options;
}

/// The first seconds of an exact run tell whether it will take hours.
void Monitor::check_pace(const Progress& progress) {
  if (!exact_start_ || progress.simulated_s <= 0) return;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - *exact_start_;
  const double hours = taken.count() * (progress.at_least_s / progress.simulated_s - 1) / 3600;
  if (taken < std::chrono::seconds(2) || hours < 1) return;
  exact_start_.reset();
  warn(fmt::format(
      "at this pace the exact run takes {:.1f} hours or more; `--fidelity fast` samples it",
      hours));
}

}  // namespace xsim
