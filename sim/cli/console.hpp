#pragma once

#include <stdexcept>

#include "sim/cli/arguments.hpp"
#include "sim/cli/progress_line.hpp"
#include "sim/studies/common/study.hpp"

namespace xsim {

/// Shows a running study on standard error, or to the caller. The destructor clears the status
/// line.
class Console {
 public:
  /// Where the status goes unless standard error is a terminal.
  enum class Log { nowhere, every_ten_seconds };

  explicit Console(Log log = Log::nowhere) : log_(log) {}

  /// The observer must not outlive the console.
  [[nodiscard]] studies::Observer observer();

 private:
  void log_status(const std::string& text);

  Log log_;
  ProgressLine line_;
  std::chrono::steady_clock::time_point last_logged_ = std::chrono::steady_clock::now();
};

/// Calls a study with a console.
template <class Result, class Request>
[[nodiscard]] Result call_with_console(Result (*study)(const Request&, const studies::Observer&),
                                       const Request& request,
                                       Console::Log log = Console::Log::nowhere) {
  Console console(log);
  return study(request, console.observer());
}

/// Writes a command's result in any format.
using Report = std::function<void(Format, std::ostream&)>;

/// Prints the report in the format that was asked for. A caller also gets its JSON and its CSV.
void print_report(const Arguments& arguments, const Report& report);
/// A remark on standard error, after the report.
void print_note(const std::string& text);

/// For a command that takes the shared flags, but neither loads a machine or a workload nor
/// simulates.
void warn_of_unused_flags(const Arguments& arguments);

/// A check that the user asked for has failed. The report is already printed.
struct CheckFailed : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void throw_if_failed(const studies::Response& response) {
  if (!response.failure.empty()) throw CheckFailed(response.failure);
}

}  // namespace xsim
