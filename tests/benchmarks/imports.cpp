#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "sim/report/text_table.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {

void benchmark_models() {
  std::vector<TextRow> rows{{"run", "CPU time", "memory", "goal", ""}};
  const auto add = [&](const std::vector<std::string>& words, double max_s) {
    const Process run = measure_one_job(words);
    rows.push_back({fmt::format("xsim {}", fmt::join(words, " ")),
                    fmt::format("{:.2f} s", run.cpu_s), fmt::format("{:.0f} MiB", run.peak_mib),
                    fmt::format("{} s, 500 MiB", max_s),
                    verdict(run.cpu_s <= max_s && run.peak_mib <= 500)});
  };
  for (const char* chip : {"npu", "h100"}) {
    for (const char* model : {"llama-2-70b", "deepseek-v3"})
      add({chip, model, "--set", "llm.tensor_parallel=8"}, 10);
    add({chip, "resnet50"}, 2);
  }
  // Each replica has eight sequences, so only the number of alike ranks grows.
  for (const int replicas : {8, 32, 128}) {
    add({"h100", "deepseek-v3", "--set", "llm.tensor_parallel=8", "--set", "llm.expert_parallel=64",
         "--set", fmt::format("llm.data_parallel={}", replicas), "--set",
         fmt::format("llm.batch={}", 8 * replicas)},
        15);
  }
  if (const std::string graph = source_path("../shared/models/onnx/light_resnet50.onnx");
      std::filesystem::exists(graph))
    add({"npu", graph}, 2);
  write_columns(rows, "lrrll", std::cout);
}

void benchmark_scalesim(const std::vector<std::string>& peer) {
  const Scratch folder;
  const std::string config = folder.write("array.cfg", R"([general]
run_name = bench
[architecture_presets]
ArrayHeight: 128
ArrayWidth: 128
IfmapSramSzkB: 1024
FilterSramSzkB: 1024
OfmapSramSzkB: 1024
IfmapOffset: 0
FilterOffset: 10000000
OfmapOffset: 20000000
Bandwidth: 10
Dataflow: ws
ReadRequestBuffer: 32
WriteRequestBuffer: 32
[layout]
IfmapCustomLayout: False
IfmapSRAMBankBandwidth: 10
IfmapSRAMBankNum: 10
IfmapSRAMBankPort: 2
FilterCustomLayout: False
FilterSRAMBankBandwidth: 10
FilterSRAMBankNum: 10
FilterSRAMBankPort: 2
[sparsity]
SparsitySupport: false
[run_presets]
InterfaceBandwidth: CALC
UseRamulatorTrace: False
)");
  const std::string layout = folder.write("layout.csv", "Layer\n");
  std::vector<TextRow> rows{
      {"GEMM", "xsim", peer.empty() ? "SCALE-Sim, as stated" : "SCALE-Sim", "ratio", "goal", ""}};
  for (auto [side, peer_s] : {std::pair(512, 4.4), {1024, 26.0}}) {
    const std::string topology =
        folder.write("gemm.csv", fmt::format("Layer, M, N, K,\ngemm, {0}, {0}, {0},\n", side));
    if (!peer.empty()) {
      std::vector<std::string> words = peer;
      words.insert(words.end(), {"-c", config, "-t", topology, "-l", layout, "-p",
                                 folder.path("out"), "-i", "gemm", "-s", "N"});
      peer_s = must_spawn(words).cpu_s;
    }
    const double own_s = measure_one_job({config, topology}).cpu_s;
    rows.push_back({fmt::format("{}³", side), fmt::format("{:.1f} ms", 1e3 * own_s),
                    fmt::format("{:.1f} s", peer_s), fmt::format("{:.0f}", peer_s / own_s), "1000",
                    verdict(peer_s >= 1000 * own_s)});
  }
  write_columns(rows, "lrrrrl", std::cout);
}

}  // namespace xsim::test
