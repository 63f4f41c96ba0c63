#pragma once

#include <array>
#include <chrono>
#include <string>

#include "sim/studies/common/monitor.hpp"

namespace xsim {

/// Unwinds a sweep that a signal has asked to stop.
struct Interrupted {
  int signal;
};

/// Reports a sweep's progress, and handles Ctrl-C.
class Watch {
 public:
  /// While it lives, SIGINT and SIGTERM take effect in `update`.
  explicit Watch(Monitor& monitor);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { restore_handlers(); }

  void begin(std::string verb, std::size_t points);
  /// Points that ended, or that turned out to need no work.
  void advance(std::size_t points = 1) { done_ += points; }
  void drop(std::size_t points) { points_ -= points; }
  /// Throws Interrupted.
  void update(const std::string& remark = "");
  void warn(const std::string& warning) { monitor_->warn(warning); }
  /// Restores the earlier signal handlers. Throws Interrupted.
  void end();

 private:
  void restore_handlers();

  Monitor* monitor_;
  std::array<void (*)(int), 2> earlier_handlers_{};
  std::string verb_;
  std::size_t points_ = 0;
  std::size_t done_ = 0;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace xsim
