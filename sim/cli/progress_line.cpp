#include "sim/cli/progress_line.hpp"

#include <unistd.h>

#include <iostream>
#include <utility>

namespace xsim {

using std::chrono::steady_clock;

ProgressLine::ProgressLine()
    : next_update_(isatty(STDERR_FILENO) != 0 ? steady_clock::now() + std::chrono::seconds(1)
                                              : steady_clock::time_point::max()) {}

void ProgressLine::show(const std::string& text) {
  if (steady_clock::now() < next_update_) return;
  next_update_ = steady_clock::now() + std::chrono::milliseconds(200);
  is_shown_ = true;
  std::cerr << "\r\033[K" << text << std::flush;
}

void ProgressLine::wipe() {
  if (std::exchange(is_shown_, false)) std::cerr << "\r\033[K" << std::flush;
}

}  // namespace xsim
