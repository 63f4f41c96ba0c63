#include <fmt/format.h>

#include <iostream>

#include "sim/report/text_table.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {
namespace {

using Words = std::vector<std::string>;

class Timings {
 public:
  Process within(const std::string& name, const Words& words, double max_s, double max_mib = 0) {
    const Process run = measure_one_job(words);
    add(name, run,
        fmt::format("{} s{}", max_s, max_mib > 0 ? fmt::format(", {} MiB", max_mib) : ""),
        run.cpu_s <= max_s && (max_mib == 0 || run.peak_mib <= max_mib));
    return run;
  }
  void ten_times(const std::string& name, const Words& words, const Process& usual) {
    const Process run = measure_one_job(words);
    add(fmt::format("  {}: {:.1f} times as long", name, run.cpu_s / usual.cpu_s), run,
        "3 times the time, twice the memory",
        run.cpu_s <= 3 * usual.cpu_s && run.peak_mib <= 2 * usual.peak_mib);
  }
  Process without_goal(const std::string& name, const Words& words) {
    const Process run = measure_one_job(words);
    add(name, run, "", true);
    return run;
  }
  void print() const { write_columns(rows_, "lrrll", std::cout); }

 private:
  void add(const std::string& name, const Process& run, const std::string& goal, bool met) {
    rows_.push_back({name, fmt::format("{:.3f} s", run.cpu_s),
                     fmt::format("{:.0f} MiB", run.peak_mib), goal,
                     goal.empty() ? "" : verdict(met)});
  }

  std::vector<TextRow> rows_{{"run", "CPU time", "memory", "goal", ""}};
};

std::string cube(const Scratch& scratch, Count side) {
  return scratch.write(fmt::format("{}.yaml", side),
                       fmt::format("ops: [{{op: matmul, m: {0}, n: {0}, k: {0}}}]", side));
}

void lengthen(Timings& timings, const std::string& preset, const Process& usual) {
  for (const char* change :
       {"llm.num_hidden_layers=320", "llm.output_tokens=1280", "llm.prompt_tokens=20480"})
    timings.ten_times(change, {preset, "llm", "--set", change}, usual);
}

}  // namespace

void benchmark_main_job() {
  const Scratch scratch;
  Timings timings;
  lengthen(timings, "npu", timings.within("xsim npu llm", {"npu", "llm"}, 0.5, 100));
  for (const char* preset : {"a100", "cpu"})
    lengthen(timings, preset,
             timings.without_goal(fmt::format("xsim {} llm", preset), {preset, "llm"}));
  for (const char* preset : {"npu", "a100", "cpu"}) {
    const Process small = timings.without_goal(fmt::format("a 4096^3 matmul on {}", preset),
                                               {preset, cube(scratch, 4096)});
    timings.ten_times("40960^3", {preset, cube(scratch, 40960)}, small);
  }
  timings.print();
}

void benchmark_exact() {
  const Scratch scratch;
  Timings timings;
  timings.within("exact, decode-layer on npu", {"npu", "decode-layer", "--fidelity", "exact"}, 0.5);
  timings.within("exact, a 2048^3 matmul on npu",
                 {"npu", cube(scratch, 2048), "--fidelity", "exact"}, 0.05);
  timings.within("exact, a 4096^3 matmul on a100",
                 {"a100", cube(scratch, 4096), "--fidelity", "exact"}, 5);
  timings.print();

  // Sampling gains least on runs that are just too long to run whole.
  std::cout << '\n';
  std::vector<TextRow> rows{{"matmul", "fast", "exact", "ratio", "goal: 1.2"}};
  for (const char* preset : {"npu", "a100", "cpu"}) {
    for (const Count side : {256, 512, 1024, 2048}) {
      const std::string file = cube(scratch, side);
      const double fast_s = measure_one_job({preset, file}).cpu_s;
      const double exact_s = measure_one_job({preset, file, "--fidelity", "exact"}).cpu_s;
      rows.push_back({fmt::format("{}^3 on {}", side, preset), fmt::format("{:.3f} s", fast_s),
                      fmt::format("{:.3f} s", exact_s), fmt::format("{:.2f}", fast_s / exact_s),
                      verdict(fast_s <= 1.2 * exact_s)});
    }
  }
  write_columns(rows, "lrrrl", std::cout);
}

}  // namespace xsim::test
