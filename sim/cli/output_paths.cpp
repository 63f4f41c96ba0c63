#include "sim/cli/output_paths.hpp"

#include <filesystem>
#include <map>

namespace xsim {
namespace {

namespace fs = std::filesystem;

/// A canonical path for comparing file names. The file need not exist yet.
fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::path(path) : whole;
}

bool would_replace(const std::string& output, const std::string& input) {
  std::error_code ignored;
  return fs::is_regular_file(output, ignored) && fs::equivalent(output, input, ignored);
}

}  // namespace

void check_output_paths(const Arguments& arguments, OwnPaths own) {
  auto& [inputs, outputs] = own;
  inputs.insert(inputs.end(), arguments.names.begin(), arguments.names.end());
  inputs.insert(inputs.end(),
                {arguments.config, arguments.workload, arguments.trace, arguments.tilings});
  outputs.insert(outputs.end(), {{"--output", arguments.output},
                                 {"--dram-log", arguments.dram_log},
                                 {"--timeline", arguments.timeline},
                                 {"--vcd", arguments.vcd},
                                 {"--html", arguments.html}});
  std::map<fs::path, std::string> writers;
  for (const auto& [flag, path] : outputs) {
    if (path.empty()) continue;
    if (path == "-") throw InputError({flag}, "standard output is for the report; name a file");
    for (const std::string& input : inputs) {
      if (would_replace(path, input)) studies::refuse_as_input(path);
    }
    if (const auto [first, is_new] = writers.emplace(resolved(path), flag); !is_new) {
      throw InputError({path}, "is named for two outputs, " + first->second + " and " + flag +
                                   "; give each a file of its own");
    }
  }
}

}  // namespace xsim
