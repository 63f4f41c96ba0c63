#include "sim/cli/console.hpp"

#include <unistd.h>

#include <iostream>
#include <sstream>

#include "sim/base/text.hpp"
#include "sim/cli/caller.hpp"

namespace xsim {

studies::Observer Console::observer() {
  if (caller()) {
    const auto warn = [](const std::string& text) {
      send_message(protocol::server_socket, {protocol::warning, printable(text)});
    };
    return {.on_step = [](const std::string& text) { print_note(printable(text)); },
            .on_warning = warn};
  }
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

void print_report(const Arguments& arguments, const Report& report) {
  report(arguments.format, std::cout);
  if (!caller()) return;
  const auto text_in = [&](Format format) {
    std::ostringstream out;
    report(format, out);
    return std::move(out).str();
  };
  caller()->reply.json = text_in(Format::json);
  caller()->reply.csv = text_in(Format::csv);
}

void print_note(const std::string& text) {
  if (caller()) {
    send_message(protocol::server_socket, {protocol::note, text});
  } else {
    std::cout.flush();
    std::cerr << "xsim: " << text << '\n';
  }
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
