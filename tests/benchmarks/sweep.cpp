#include "tests/benchmarks/sweep.hpp"

#include <fmt/core.h>

#include <chrono>
#include <iostream>

#include "sim/base/text.hpp"
#include "sim/report/text_table.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {
namespace {

struct Timed {
  double wall_s;
  /// Of the largest process.
  double peak_mib;
  std::vector<std::string> on_front;
  int screened = 0;
};

Timed sweep(int designs, int jobs, const std::string& flag = "--fidelity=fast",
            const Scratch& scratch = Scratch()) {
  std::vector<std::string> words{"sweep", "npu", "llm", flag, "--format=csv", "-o"};
  words.insert(words.end(), {scratch.path("out"), fmt::format("--sample={}", designs),
                             fmt::format("--jobs={}", jobs)});
  for (const char* axis : {"array.rows=64,128,256", "array.cols=64,128,256",
                           "buffer.size=2MiB..16MiB:2MiB", "hbm.channels=16,32,64",
                           "vector.width=2048bit..8192bit:x2", "clock=0.8GHz..1.6GHz:0.05GHz"})
    words.insert(words.end(), {"--vary", axis});
  const auto start = std::chrono::steady_clock::now();
  const Process run = run_xsim(words);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (run.exit_code != 0) throw std::runtime_error("the sweep failed: " + run.err);
  if (const std::size_t at = run.out.find(",failed,"); at != std::string::npos)
    throw std::runtime_error("a design failed: " + run.out.substr(at, 200));
  Timed timed{taken.count(), run.peak_mib, {}};
  for (const std::string& row : split(run.out, "\n")) {
    if (row.find(",pareto,true,") != std::string::npos) timed.on_front.push_back(row);
    if (row.find(",screened,") != std::string::npos) ++timed.screened;
  }
  return timed;
}

}  // namespace

void benchmark_sweep(int designs) {
  const int few = std::max(2, designs / 10);
  const Timed one = sweep(few, 1);
  const Timed two = sweep(few, 2);
  // The second sweep runs what the first has skipped, so together they run each design once.
  const Scratch folder;
  const Timed screened = sweep(designs, 2, "--screen", folder);
  const Timed rest = sweep(designs, 2, "--fidelity=fast", folder);
  if (screened.on_front != rest.on_front) throw std::runtime_error("screening changed the front");
  // A simulation's memory would hide what the sweep itself keeps.
  const Timed small = sweep(designs, 2, "--fidelity=roofline");
  const Timed large = sweep(10 * designs, 2, "--fidelity=roofline");
  const auto time = [&](const std::string& name, double wall_s) {
    const double goal_s = 0.6 * designs;
    return TextRow{name, fmt::format("{:.0f} s", wall_s), fmt::format("{:.0f} s", goal_s),
                   verdict(wall_s <= goal_s)};
  };
  const auto memory = [](const std::string& name, double before, double after) {
    return TextRow{name, fmt::format("{:.0f} to {:.0f} MiB", before, after), "at most 1.25 times",
                   verdict(after <= 1.25 * before)};
  };
  write_columns(
      {{"sweep of npu on llm", "measured", "goal", ""},
       time(fmt::format("{} designs, two jobs", designs), screened.wall_s + rest.wall_s),
       time(fmt::format("  with --screen, which skips {}", screened.screened), screened.wall_s),
       {fmt::format("two jobs against one, {} designs", few),
        fmt::format("{:.2f} times", one.wall_s / two.wall_s), "1.8 times",
        verdict(one.wall_s >= 1.8 * two.wall_s)},
       memory(fmt::format("memory, {} to {} designs", few, designs), two.peak_mib,
              std::max(screened.peak_mib, rest.peak_mib)),
       memory(fmt::format("memory, {} to {} rooflines", designs, 10 * designs), small.peak_mib,
              large.peak_mib)},
      "lrll", std::cout);
}

}  // namespace xsim::test
