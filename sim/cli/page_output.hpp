#pragma once

#include <functional>
#include <span>

#include "sim/cli/arguments.hpp"
#include "sim/cli/optional_output.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The file of --html. Construct it before simulating, so that a bad path fails early. Without the
/// flag it does nothing.
class PageOutput {
 public:
  /// `flags` are the command's own that change its results.
  explicit PageOutput(const Arguments& arguments, std::vector<std::string> flags = {});

  /// `print_json` prints the command's JSON document. `machines` are for diagrams and roofs.
  void write(std::string_view kind, const std::function<void(std::ostream&)>& print_json,
             std::span<const Machine> machines = {});

 private:
  OptionalOutput file_;
  std::vector<std::string> flags_;
};

}  // namespace xsim
