#pragma once

#include <functional>
#include <span>

#include "sim/cli/arguments.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/optional_output.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The file of --html. Construct it before simulating, so that a bad path fails early. Without the
/// flag it writes no file. `arguments` must outlive it.
class PageOutput {
 public:
  /// `flags` are the command's own that change its results.
  explicit PageOutput(const Arguments& arguments, std::vector<std::string> flags = {});

  /// Prints the report, and draws its JSON document. `machines` are for diagrams and roofs.
  void write_with_report(std::string_view kind, const Report& report,
                         std::span<const Machine> machines = {});
  /// Draws another document than the report's.
  void write(std::string_view kind, const std::function<std::string()>& document);

 private:
  void draw(std::string_view kind, const std::function<std::string()>& document,
            std::span<const Machine> machines);

  const Arguments* arguments_;
  OptionalOutput file_;
  std::vector<std::string> flags_;
};

}  // namespace xsim
