#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/cli/arguments.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): CLI11's name.
namespace CLI {
class App;
}

namespace xsim {

/// Declares one command's flags. It hides the parser, whose header is slow to compile. A name
/// without dashes is a required positional argument. What is bound must outlive the parsing.
class Flags {
 public:
  Flags(CLI::App& command, Arguments& arguments) : command_(&command), arguments_(&arguments) {}

  /// CONFIG and --set.
  Flags& machine();
  /// Several machines and then the workload, into `names`; with --set and the dtypes.
  Flags& machines_and_workload();
  /// WORKLOAD and the dtypes.
  Flags& workload();
  Flags& set();
  Flags& dtypes();
  Flags& imports();
  Flags& html();
  Flags& tilings();
  Flags& format();
  Flags& all_rows();
  Flags& fidelity(const std::string& usual);
  Flags& report(const std::string& usual) { return format().fidelity(usual).all_rows(); }
  Flags& simulation(const std::string& usual);
  Flags& output(const std::string& help);
  Flags& jobs();
  Flags& isa(std::string& name);

  Flags& text(const std::string& name, std::string& value, const std::string& help,
              const std::string& kind = "");
  /// A flag that may be given several times.
  Flags& texts(const std::string& name, std::vector<std::string>& values, const std::string& help,
               const std::string& kind);
  Flags& count(const std::string& name, Count& value, Count min, Count max,
               const std::string& help);
  Flags& flag(const std::string& name, bool& value, const std::string& help);
  Flags& choice(const std::string& name, std::vector<std::string> words,
                const std::function<void(std::size_t)>& choose, const std::string& help);
  /// These change the flag that was declared last.
  Flags& required(bool is_required = true);
  Flags& excludes(const std::string& name);

  [[nodiscard]] Arguments& arguments() const { return *arguments_; }

 private:
  CLI::App* command_;
  Arguments* arguments_;
};

struct Subcommand {
  /// The command's position in the help.
  int order;
  const char* name;
  const char* summary;
  /// Declares the flags, and returns what runs once they are parsed.
  std::function<std::function<void(const Arguments&)>(Flags&)> declare;
};

std::vector<Subcommand>& commands();

/// Registers a command. Each command's source file defines one.
struct RegisteredCommand {
  explicit RegisteredCommand(Subcommand command) { commands().push_back(std::move(command)); }
};

}  // namespace xsim
