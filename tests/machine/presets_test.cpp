#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"
#include "tests/support/silicon_tables.hpp"

namespace xsim::test {
namespace {

struct Datasheet {
  const char* preset;
  double gb_s;
  std::map<std::string, double> tflop_s;
};

TEST_CASE("describe gives each preset's datasheet peaks") {
  const std::map<std::string, double> ampere{
      {"fp32", 19.5}, {"tf32", 156}, {"fp16", 312}, {"bf16", 312}, {"int8", 624}};
  const std::map<std::string, double> hopper{
      {"fp32", 67}, {"tf32", 495}, {"bf16", 989}, {"fp8", 1979}, {"int8", 1979}};
  const std::vector<Datasheet> sheets{
      {"npu", 921.6, {{"bf16", 163.84}}},
      {"cpu", 51.2, {{"fp32", 1.792}}},
      {"m4-pro", 273, {{"fp32", 2 * 2}, {"bf16", 2 * 2}, {"int8", 2 * 4}}},
      {"t4", 320, {{"fp32", 8.1}, {"fp16", 65}, {"int8", 130}}},
      {"v100", 900, {{"fp32", 15.7}, {"fp16", 125}}},
      {"a100", 2039, ampere},
      {"a100-pcie-40gb", 1555, ampere},
      {"a100-pcie-80gb", 1935, ampere},
      {"l4", 300, {{"fp32", 30.3}, {"tf32", 60}, {"bf16", 121}, {"fp8", 242}}},
      {"l40s", 864, {{"fp32", 91.6}, {"tf32", 183}, {"bf16", 362}, {"fp8", 733}}},
      {"h100", 3350, hopper},
      {"h200", 4800, hopper},
      {"b200", 7700, {{"fp32", 75}, {"bf16", 2250}, {"fp8", 4500}, {"nvfp4", 9000}}},
      {"gb200", 8000, {{"fp32", 80}, {"bf16", 2500}, {"fp8", 5000}, {"nvfp4", 10000}}},
      {"rtx-pro-6000", 1597, {{"bf16", 468}, {"fp8", 936}, {"nvfp4", 1872}}},
      {"mi300x", 5300, {{"fp32", 163.4}, {"tf32", 653.7}, {"bf16", 1307.4}, {"fp8", 2614.9}}},
      {"rtx4090", 1008, {{"fp32", 82.6}, {"bf16", 165.2}, {"int8", 660.6}}},
      {"tpu-v4", 1200, {{"bf16", 275}, {"int8", 275}}},
      {"tpu-v5e", 819, {{"bf16", 197}, {"int8", 393}}},
      {"tpu-v6e", 1640, {{"bf16", 918}, {"int8", 1836}}},
      {"trainium2", 2900, {{"fp32", 8 * 20}, {"bf16", 8 * 79}, {"fp8", 8 * 158}}},
      // The datasheet's figure for fp8 is that of 64 cores.
      {"wormhole", 288, {{"fp16", 74}, {"fp8", 262.0 * 72 / 64}}},
      {"edge-npu", 25.6, {{"fp16", 2.05}, {"int8", 4.1}}},
      {"xeon-phi-7250", 576, {{"fp32", 6.09}}}};
  for (const Datasheet& sheet : sheets) {
    INFO(sheet.preset);
    const auto described =
        nlohmann::json::parse(run_xsim({"describe", sheet.preset, "--format", "json"}).out);
    CHECK(described["bandwidth_gb_s"].get<double>() == Approx(sheet.gb_s).epsilon(0.02));
    for (const auto& [dtype, peak] : sheet.tflop_s) {
      INFO(dtype);
      CHECK(described["peak_tflop_s"][dtype].get<double>() == Approx(peak).epsilon(0.02));
    }
  }
}

TEST_CASE("a GPU's preset has its measured error, or else its relative's") {
  const auto [preset, relative] =
      GENERATE(table<std::string, std::string>({{"a100", ""},
                                                {"h100", ""},
                                                {"b200", ""},
                                                {"rtx-pro-6000", ""},
                                                {"mi300x", ""},
                                                {"t4", ""},
                                                {"h200", "h100"},
                                                {"gb200", "b200"},
                                                {"l40s", "a100"},
                                                {"extends: h100\nname: mine", "h100"}}));
  INFO(preset);
  const Calibration errors = machine(preset).calibration.value();
  CHECK(errors.relative == relative);
  if (!relative.empty())
    CHECK(errors.median_error_pct == machine(relative).calibration.value().median_error_pct);
}

TEST_CASE("a fit of a predicted preset is no prediction") {
  CHECK(machine("extends: h200\ncalibration: {rows: 9, median_error_pct: 1, low_error_pct: -2, "
                "high_error_pct: 2}")
            .calibration.value()
            .relative.empty());
  CHECK(machine("h100", {"l2.size=1MiB"}).calibration.value().relative == "the unchanged h100");
  CHECK_THAT(run_xsim({"describe", "h200"}).out, Contains("a prediction. For h100"));
}

TEST_CASE("the fits of a chip's tables differ only in their stacks") {
  for (const SiliconTable& table : silicon_tables()) {
    if (table.name.starts_with("xeon")) continue;
    INFO(table.name);
    CHECK_THAT(read_file(table.fit), !Contains("components:") && !Contains("clock:"));
  }
}

TEST_CASE("the accelerators have their datasheets' memory") {
  const auto [preset, gib] = GENERATE(table<std::string, int>(
      {{"tpu-v5e", 16}, {"tpu-v6e", 32}, {"trainium2", 96}, {"wormhole", 12}, {"edge-npu", 4}}));
  INFO(preset);
  CHECK(machine(preset).memory_capacity() == gib * GiB);
}

TEST_CASE("wormhole's torus feeds a large matmul at 60% of the peak", "[long]") {
  const Figures total =
      run(machine("wormhole"), one_op("op: matmul, m: 4096, n: 4096, k: 4096"), Fidelity::fast)
          .total;
  CHECK(real(total.flops) / total.time_s > 0.6 * 74e12);
}

TEST_CASE("m4-pro has the caches of the performance cores") {
  const Machine chip = machine("m4-pro");
  const std::vector<const Component*> caches = chip.caches();
  REQUIRE(caches.size() == 2);
  CHECK(caches[0]->count == 8);
  CHECK(caches[0]->can.capacity == 128 * KiB);
  CHECK(caches[1]->count == 2);
  CHECK(caches[1]->can.capacity == 16 * MiB);
}

TEST_CASE("a matmul on m4-pro comes near the peak of the units that it runs on") {
  // Four pipes of four lanes at 4.5 GHz, and a matrix unit for each of two clusters.
  constexpr double neon = 4 * 4 * 2 * 4.5e9;
  constexpr double matrix_unit = 2e12;
  const auto [keys, peak] = GENERATE_COPY(table<std::string, double>(
      {{"m: 256, n: 256, k: 256, threads: 1, tiling: {unit: lanes}", neon},
       {"m: 512, n: 512, k: 512, tiling: {unit: lanes}", 8 * neon},
       {"m: 1024, n: 1024, k: 1024, threads: 1", matrix_unit},
       {"m: 2048, n: 2048, k: 2048", 2 * matrix_unit}}));
  INFO(keys);
  const Figures total =
      run(machine("m4-pro"), one_op("op: matmul, dtype: fp32, " + keys), Fidelity::fast).total;
  CHECK(real(total.flops) / total.time_s > 0.8 * peak);
  CHECK(real(total.flops) / total.time_s < peak);
}

TEST_CASE("xeon-phi-7250 streams over 400 GB/s, as Intel reports", "[long]") {
  const std::string op = GENERATE("op: elementwise, function: add, m: 4352, n: 4096",
                                  "op: matmul, m: 1, n: 4352, k: 8192");
  INFO(op);
  const Figures total =
      run(machine("xeon-phi-7250"), one_op(op + ", dtype: fp32"), Fidelity::fast).total;
  CHECK(real(total.dram_read_bytes + total.dram_write_bytes) / total.time_s > 400e9);
}

TEST_CASE("a chip and its stack can each be swapped") {
  const Workload tiny = one_op("op: matmul, m: 8, n: 64, k: 64");
  const auto added = [&](const char* chip) {
    return run(machine(chip, {"stack=pytorch-eager"}), tiny).total.time_s -
           run(machine(chip, {"stack=cuda-graph"}), tiny).total.time_s;
  };
  CHECK(added("a100") > 15e-6);
  CHECK(added("t4") == Approx(added("a100")).epsilon(0.2));
}

}  // namespace
}  // namespace xsim::test
