#include <fmt/format.h>

#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>

#include "sim/base/text.hpp"
#include "sim/report/errors.hpp"
#include "sim/report/text_table.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {
namespace {

Process run_cached(const std::string& words, const Scratch& cache,
                   const std::vector<std::string>& more = {}) {
  std::vector<std::string> command = split(words, " ");
  command.insert(command.begin(), xsim_program());
  command.insert(command.end(), {"--cache", cache.path("cache")});
  command.insert(command.end(), more.begin(), more.end());
  return must_spawn(command);
}

TextRow speed_row(const std::string& work, double seconds, double goal_s) {
  return {work, fmt::format("{:.2f} s", seconds), fmt::format("{} s", goal_s),
          verdict(seconds <= goal_s)};
}

void add_replay(std::vector<TextRow>& rows) {
  const std::string trace = source_path("../shared/systems/rtx4090.replay_llama8b.csv");
  if (!std::filesystem::exists(trace)) {
    std::cout << "the reference data is absent, so no replay is timed\n";
    return;
  }
  const Scratch cache;
  const auto replay = [&](const std::string& flags) {
    return run_cached(
        "serve rtx4090 llm -j1 --set serving.max_sequences=256 --set "
        "serving.max_step_tokens=2048 --set serving.kv_tokens=41408" +
            flags,
        cache, {"--requests", trace});
  };
  rows.push_back(speed_row("300 requests on rtx4090, empty cache", replay("").cpu_s, 20));
  rows.push_back(speed_row("the same, full cache", replay("").cpu_s, 0.5));
  std::vector<double> errors;
  const auto checked = nlohmann::json::parse(replay(" --check-steps 30 --format json").out);
  for (const auto& step : checked.at("checked_steps"))
    errors.push_back(error_pct(step.at("used_s"), step.at("whole_s")));
  const ErrorSummary summary = summarise(errors);
  const auto near =
      std::ranges::count_if(errors, [](double error) { return std::abs(error) <= 3; });
  rows.push_back({"30 of its steps against whole ones: median, worst, within 3%",
                  fmt::format("{:.1f}%, {:.1f}%, {}", summary.median_pct, summary.worst_pct, near),
                  "3%", verdict(summary.worst_pct <= 3)});
}

void add_million(std::vector<TextRow>& rows) {
  const Scratch cache;
  const std::string command =
      "serve h100 llm -j1 --rate 10 --set llm.prompt_tokens=1024 --set llm.output_tokens=256 "
      "--set serving.length_ratio=0.8 --set serving.count=1000000";
  run_cached(command, cache);
  const Process again = run_cached(command, cache);
  rows.push_back(speed_row("a million requests, full cache", again.cpu_s, 60));
  rows.push_back({"its memory", fmt::format("{:.0f} MiB", again.peak_mib), "1024 MiB",
                  verdict(again.peak_mib <= 1024)});
}

void add_plan(std::vector<TextRow>& rows) {
  const auto start = std::chrono::steady_clock::now();
  run_cached("plan h100 llama-3.3-70b --rate 20 --ttft 1s --tpot 40ms -j2", Scratch());
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  rows.push_back(
      speed_row("a plan for 70B, empty cache, wall time of two jobs", taken.count(), 180));
}

}  // namespace

void benchmark_serving() {
  std::vector<TextRow> rows{{"serving", "measured", "goal", ""}};
  add_replay(rows);
  add_million(rows);
  add_plan(rows);
  write_columns(rows, "lrrl", std::cout);
}

}  // namespace xsim::test
