#include "sim/cli/console.hpp"

#include <unistd.h>

#include <iostream>

#include "sim/base/text.hpp"

namespace xsim {

studies::Observer Console::observer() {
  const auto printer = [this](const char* prefix) {
    return [this, prefix](const std::string& text) {
      line_.wipe();
      std::cerr << prefix << printable(text) << '\n';
    };
  };
  studies::Observer observer{.on_step = printer("xsim: "),
                             .on_warning = printer("xsim: warning: ")};
  if (isatty(STDERR_FILENO) != 0) {
    observer.on_status = [this](const std::string& text) { line_.show(text); };
  } else if (log_ == Log::every_ten_seconds) {
    observer.on_status = [this](const std::string& text) { log_status(text); };
  }
  return observer;
}

void warn_of_unused_flags(const Arguments& arguments) {
  Console console;
  const auto warn = console.observer().on_warning;
  for (const std::string& assignment : arguments.assignments)
    warn("--set " + assignment + ": this has no effect, since no machine or workload is loaded");
  if (arguments.jobs > 1) warn("--jobs: this has no effect, since nothing is simulated");
}

void Console::log_status(const std::string& text) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_logged_ < std::chrono::seconds(10)) return;
  last_logged_ = now;
  std::cerr << "xsim: " << text << '\n';
}

}  // namespace xsim
