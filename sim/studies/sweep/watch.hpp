#pragma once

#include <chrono>
#include <string>

#include "sim/report/progress_line.hpp"

namespace xsim {

/// Unwinds a sweep that a signal has asked to stop.
struct Interrupted {
  int signal;
};

/// Tells the user how far a sweep is, and hears Ctrl-C.
class Watch {
 public:
  /// From now on SIGINT and SIGTERM take effect in `update`.
  Watch();

  void begin(std::string verb, std::size_t points);
  /// Points that ended, or that turned out to need no work.
  void advance(std::size_t points = 1) { done_ += points; }
  void drop(std::size_t points) { points_ -= points; }
  /// Throws Interrupted.
  void update(const std::string& remark = "");
  void warn(const std::string& warning);
  /// The signals take effect at once again. Throws Interrupted.
  void end();

 private:
  using Time = std::chrono::steady_clock::time_point;

  ProgressLine line_;
  std::string verb_;
  std::size_t points_ = 0;
  std::size_t done_ = 0;
  Time start_;
  Time last_logged_;
};

}  // namespace xsim
