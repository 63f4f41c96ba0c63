#pragma once

#include "sim/base/output_file.hpp"
#include "sim/cli/command.hpp"
#include "sim/runtime/timeline/recorder.hpp"

namespace xsim {

/// What --timeline and --vcd ask for.
class TimelineOutputs {
 public:
  /// Opens the files. Throws InputError for flags that cannot be met.
  TimelineOutputs(const Arguments& arguments, Fidelity fidelity);

  /// Null if neither file is wanted.
  TimelineRecorder* recorder() { return recorder_ ? &*recorder_ : nullptr; }
  void write(const RunResult& result);

 private:
  std::string flag_;
  std::optional<TimelineRecorder> recorder_;
  std::optional<OutputFile> trace_;
  std::optional<OutputFile> vcd_;
};

}  // namespace xsim
