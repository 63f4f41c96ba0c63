#include "sim/studies/sweep/watch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "sim/base/units.hpp"
#include "sim/report/warning.hpp"

namespace xsim {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t received_signal = 0;

void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

std::string rough_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Watch::Watch() {
  handle_stop_signals([](int number) { received_signal = number; });
  // A limit on the size of files then reads as a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void Watch::begin(std::string verb, std::size_t points) {
  verb_ = std::move(verb);
  points_ = points;
  done_ = 0;
  start_ = last_logged_ = std::chrono::steady_clock::now();
}

void Watch::update(const std::string& remark) {
  if (received_signal != 0) throw Interrupted{received_signal};
  const Time now = std::chrono::steady_clock::now();
  const bool logs = now - last_logged_ > 10s && isatty(STDERR_FILENO) == 0;
  if (!logs && !line_.is_due()) return;
  std::string text =
      fmt::format("{} {} of {} points", verb_, format_count(done_), format_count(points_));
  if (done_ > 0) {
    const double each_s = std::chrono::duration<double>(now - start_).count() / real(done_);
    text += fmt::format(", about {} left", rough_time(each_s * real(points_ - done_)));
  }
  if (!remark.empty()) text += "; " + remark;
  line_.show(text);
  if (!logs) return;
  std::cerr << "xsim: " << text << '\n';
  last_logged_ = now;
}

void Watch::end() {
  handle_stop_signals(SIG_DFL);
  update();
  line_.wipe();
}

void Watch::warn(const std::string& warning) {
  line_.wipe();
  print_warning(warning);
}

}  // namespace xsim
