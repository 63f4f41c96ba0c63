#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Sweeps of one small matmul on the NPU, in a scratch folder.
struct Sweeps {
  Scratch scratch;
  std::string workload =
      scratch.write("one.yaml", "ops: [{op: matmul, name: mm, m: 64, n: 256, k: 256}]");

  [[nodiscard]] Words command(const Words& flags, const std::string& folder = "out") const {
    return Words{"sweep", "npu", workload, "--format", "json", "-o", scratch.path(folder)} + flags;
  }

  Process run(const Words& flags, const std::string& folder = "out") const {
    return succeed(command(flags, folder));
  }

  /// `script` gets xsim's command as "$@", and the folder of stored points as $0.
  [[nodiscard]] Process in_shell(const std::string& script, const Words& flags) const {
    return run_xsim_in_shell(script, scratch.path("out/points"), command(flags));
  }

  static Process succeed(const Words& words) {
    Process process = run_xsim(words);
    INFO(process.err);
    REQUIRE(process.exit_code == 0);
    return process;
  }
};

inline nlohmann::json points_of(const Process& sweep) {
  return nlohmann::json::parse(sweep.out).at("points");
}

/// Of each point: a value of the point or else of its settings, or "" if it has neither.
inline Words column(const Process& sweep, const std::string& key) {
  Words values;
  for (const nlohmann::json& point : points_of(sweep))
    values.push_back(point.value(key, point.at("settings").value(key, "")));
  return values;
}

}  // namespace xsim::test
