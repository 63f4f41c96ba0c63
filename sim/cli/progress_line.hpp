#pragma once

#include <chrono>
#include <string>

namespace xsim {

/// One line on standard error, which appears once a run is slow and is wiped at its end. It stays
/// silent unless that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  /// Does nothing unless an update is due.
  void show(const std::string& text);
  void wipe();

 private:
  std::chrono::steady_clock::time_point next_update_;
  bool is_shown_ = false;
};

}  // namespace xsim
