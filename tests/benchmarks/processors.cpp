#include <fmt/core.h>
#include <chrono>
#include <ctime>
#include <iostream>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/report/text_table.hpp"
#include "sim/studies/validate/prediction.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/silicon_tables.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/tuning_cases.hpp"

namespace xsim::test {

void benchmark_presets() {
  std::vector<TextRow> rows{
      {"xsim PRESET llm", "CPU time", "memory", "two jobs", "goal: 3 s (cpu: 3.5), 200 MiB"}};
  for (const std::string& preset : bundled_names(machine_search_path())) {
    // The search path also has parts and memories.
    if (!std::filesystem::exists(source_path("configs/" + preset + ".yaml"))) continue;
    const Process run = run_xsim({preset, "llm", "--jobs", "1"});
    if (run.exit_code != 0) throw std::runtime_error("xsim failed: " + run.err);
    const auto start = std::chrono::steady_clock::now();
    run_xsim({preset, "llm", "--jobs", "2"});
    const std::chrono::duration<double> shared = std::chrono::steady_clock::now() - start;
    rows.push_back({preset, fmt::format("{:.2f} s", run.cpu_s),
                    fmt::format("{:.0f} MiB", run.peak_mib),
                    fmt::format("{:.2f} of the time", shared.count() / run.cpu_s),
                    verdict(run.cpu_s <= (preset == "cpu" ? 3.5 : 3) && run.peak_mib <= 200)});
  }
  write_columns(rows, "lrrrl", std::cout);
}

void benchmark_crossovers() {
  std::vector<TextRow> rows{{"crossover", "wall time, two jobs", "CPU time, one", "goal", ""}};
  for (const auto& [work, line, goal_s] :
       {std::tuple("four dtypes, m=1..4096", "a100 linear --against w4a16,w8a16,int8", 8),
        {"three precisions, batch=1..256", "h100 llm --against w4a16,fp8", 30}}) {
    const auto with_jobs = [&, line = line](int jobs) {
      std::vector<std::string> words =
          split(fmt::format("crossover {} --baseline bf16 -j{}", line, jobs), " ");
      words.insert(words.begin(), xsim_program());
      return must_spawn(words);
    };
    const auto start = std::chrono::steady_clock::now();
    with_jobs(2);
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    rows.push_back({work, fmt::format("{:.1f} s", wall.count()),
                    fmt::format("{:.1f} s", with_jobs(1).cpu_s), fmt::format("{} s", goal_s),
                    verdict(wall.count() <= goal_s)});
  }
  write_columns(rows, "lrrrl", std::cout);
}

void benchmark_rows() {
  constexpr std::size_t stride = 13;
  if (silicon_tables().empty()) {
    std::cout << "../shared/silicon is absent, so its rows are not timed\n";
    return;
  }
  std::vector<TextRow> lines{{"table", "median", "worst"}};
  std::vector<double> all;
  const auto add = [&](const std::string& name, const std::vector<double>& times) {
    lines.push_back({name, fmt::format("{:.0f} ms", median(times)),
                     fmt::format("{:.0f} ms", std::ranges::max(times))});
  };
  for (const SiliconTable& table : silicon_tables()) {
    const Machine chip = machine(table.fit);
    const std::vector<Measurement> rows = read_measurements(table.path).rows;
    std::vector<double> times;
    for (std::size_t row = 0; row < rows.size(); row += stride) {
      const std::clock_t start = std::clock();
      predict(chip, rows[row].subject, Fidelity::fast);
      times.push_back(1e3 * real(std::clock() - start) / CLOCKS_PER_SEC);
    }
    add(table.name, times);
    all.insert(all.end(), times.begin(), times.end());
  }
  add("all", all);
  write_columns(lines, "lrr", std::cout);
  std::cout << fmt::format("goal: 120 ms at the median, {}\n", verdict(median(all) <= 120));
}

namespace {

void benchmark_npu_tilings() {
  // The planners were tuned on lower seeds.
  constexpr Count first_seed = 3000;
  constexpr Count seeds = 120;
  const std::vector<double> gaps = job_values({.processes = 0}, seeds, [](std::size_t i) {
    return gap_to_wide_search(npu_tiling_case(first_seed + static_cast<Count>(i)));
  });
  const auto near = std::ranges::count_if(gaps, [](double gap) { return gap <= 0.05; });
  const auto worst = std::ranges::max_element(gaps);
  std::cout << fmt::format(
      "on NPUs it is within 5% of a wide search in {} of {} cases (goal 90%: {}); at worst "
      "{:.1f}%, with seed {} (goal 15%: {})\n",
      near, seeds, verdict(10 * near >= 9 * seeds), 100 * *worst,
      first_seed + (worst - gaps.begin()), verdict(*worst <= 0.15));
}

}  // namespace

void benchmark_tilings() {
  std::vector<double> gaps;
  for (const TilingCase& test : preset_tiling_cases({"a100", "npu", "t4", "h100", "cpu"}, 60))
    gaps.push_back(gap_to_tune(test, 24));
  const auto near = std::ranges::count_if(gaps, [](double gap) { return gap <= 0.05; });
  std::cout << fmt::format(
      "the default tiling is within 5% of tune's best on {} of {} shapes (goal 90%: {}); at worst "
      "{:.0f}%\n",
      near, gaps.size(), verdict(10 * near >= 9 * std::ssize(gaps)), 100 * std::ranges::max(gaps));
  benchmark_npu_tilings();
}

}  // namespace xsim::test
