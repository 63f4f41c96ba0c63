#include <fmt/core.h>

#include <iostream>

#include "sim/report/text_table.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"

namespace xsim::test {

void benchmark_main_job() {
  std::vector<TextRow> rows{{"run", "CPU time", "memory", "goal", ""}};
  const auto add = [&](const std::string& name, const Process& run, const std::string& goal,
                       bool met) {
    rows.push_back({name, fmt::format("{:.2f} s", run.cpu_s),
                    fmt::format("{:.0f} MiB", run.peak_mib), goal, verdict(met)});
  };
  const Process usual = measure_xsim({"npu", "llm"});
  add("xsim npu llm", usual, "2 s, 200 MiB", usual.cpu_s <= 2 && usual.peak_mib <= 200);
  for (const char* change :
       {"llm.num_hidden_layers=320", "llm.output_tokens=1280", "llm.prompt_tokens=20480"}) {
    const Process larger = measure_xsim({"npu", "llm", "--set", change});
    add(fmt::format("  --set {}", change), larger, "no more memory",
        larger.peak_mib <= usual.peak_mib + 1);
  }
  const Process layer = measure_xsim({"npu", "decode-layer", "--fidelity", "exact"});
  add("xsim npu decode-layer --fidelity exact", layer, "2.7 s", layer.cpu_s <= 2.7);
  write_columns(rows, "lrrll", std::cout);
}

}  // namespace xsim::test
