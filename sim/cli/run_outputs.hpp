#pragma once

#include "sim/cli/optional_output.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/studies/run/study.hpp"

namespace xsim {

/// What `run` and `replay` print and write. `arguments` must outlive it.
class RunOutputs {
 public:
  /// Opens the files.
  explicit RunOutputs(const Arguments& arguments);

  /// What the files need from the run. Throws InputError for flags that cannot be met.
  [[nodiscard]] studies::Recording recording();
  /// Throws CheckFailed for a missed budget.
  void write(const studies::RunResponse& response);

 private:
  const Arguments* arguments_;
  PageOutput page_;
  OptionalOutput dram_log_;
  OptionalOutput chrome_trace_;
  OptionalOutput vcd_;
};

}  // namespace xsim
