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
  Process within(const std::string& name, const Words& words, double most_s, double most_mib = 0) {
    const Process run = measure_xsim(words);
    add(name, run,
        fmt::format("{} s{}", most_s, most_mib > 0 ? fmt::format(", {} MiB", most_mib) : ""),
        run.cpu_s <= most_s && (most_mib == 0 || run.peak_mib <= most_mib));
    return run;
  }
  void ten_times(const std::string& name, const Words& words, const Process& usual) {
    const Process run = measure_xsim(words);
    add(fmt::format("  {}: {:.1f} times as long", name, run.cpu_s / usual.cpu_s), run,
        "3 times the time, twice the memory",
        run.cpu_s <= 3 * usual.cpu_s && run.peak_mib <= 2 * usual.peak_mib);
  }
  Process without_goal(const std::string& name, const Words& words) {
    const Process run = measure_xsim(words);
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

}  // namespace

void benchmark_main_job() {
  const Scratch scratch;
  Timings timings;
  const Process usual = timings.within("xsim npu llm", {"npu", "llm"}, 0.5, 100);
  for (const char* change :
       {"llm.num_hidden_layers=320", "llm.output_tokens=1280", "llm.prompt_tokens=20480"})
    timings.ten_times(change, {"npu", "llm", "--set", change}, usual);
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
}

}  // namespace xsim::test
