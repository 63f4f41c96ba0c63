#include "sim/studies/sweep/watch.hpp"

#include <fmt/core.h>

#include <csignal>

#include "sim/base/units.hpp"

namespace xsim {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM};

volatile std::sig_atomic_t received_signal = 0;

void throw_if_stopped() {
  if (received_signal != 0) throw Interrupted{received_signal};
}

std::string rough_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Watch::Watch(Monitor& monitor) : monitor_(&monitor) {
  received_signal = 0;
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    earlier_handlers_[i] =
        std::signal(stop_signals[i], [](int number) { received_signal = number; });
    if (earlier_handlers_[i] == SIG_IGN) std::signal(stop_signals[i], SIG_IGN);
  }
}

void Watch::restore_handlers() {
  for (std::size_t i = 0; i < stop_signals.size(); ++i)
    std::signal(stop_signals[i], earlier_handlers_[i]);
}

void Watch::begin(std::string verb, std::size_t points) {
  verb_ = std::move(verb);
  points_ = points;
  done_ = 0;
  start_ = std::chrono::steady_clock::now();
}

void Watch::update(const std::string& remark) {
  throw_if_stopped();
  if (!monitor_->is_status_due()) return;
  std::string text =
      fmt::format("{} {} of {} points", verb_, format_count(done_), format_count(points_));
  if (done_ > 0) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    const double each_s = taken.count() / real(done_);
    text += fmt::format(", about {} left", rough_time(each_s * real(points_ - done_)));
  }
  monitor_->status(remark.empty() ? text : text + "; " + remark);
}

void Watch::end() {
  restore_handlers();
  throw_if_stopped();
}

}  // namespace xsim
