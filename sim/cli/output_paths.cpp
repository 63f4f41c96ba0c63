#include "sim/cli/output_paths.hpp"

#include <filesystem>
#include <map>

#include "sim/base/input_file.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

/// A canonical path for comparing file names. The file need not exist yet.
fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::path(path) : whole;
}

}  // namespace

void check_output_paths(const Arguments& arguments, OwnPaths own) {
  auto& [inputs, outputs] = own;
  outputs.insert(outputs.end(), {{"--output", arguments.output},
                                 {"--dram-log", arguments.dram_log},
                                 {"--timeline", arguments.timeline},
                                 {"--vcd", arguments.vcd},
                                 {"--html", arguments.html}});
  std::map<fs::path, std::string> writers;
  std::vector<std::string> paths;
  for (const auto& [flag, path] : outputs) {
    if (path.empty()) continue;
    if (path == "-") throw InputError({flag}, "standard output is for the report; name a file");
    paths.push_back(path);
    if (const auto [first, is_new] = writers.emplace(resolved(path), flag); !is_new) {
      throw InputError({path}, "is named for two outputs, " + first->second + " and " + flag +
                                   "; give each a file of its own");
    }
  }
  reserve_outputs(std::move(paths));
  inputs.insert(inputs.end(), arguments.names.begin(), arguments.names.end());
  inputs.insert(inputs.end(),
                {arguments.config, arguments.workload, arguments.trace, arguments.tilings});
  std::ranges::for_each(inputs, check_is_no_output);
}

}  // namespace xsim
