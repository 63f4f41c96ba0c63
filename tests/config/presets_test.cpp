#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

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
      {"m4-pro", 273, {{"fp32", 1}}},
      {"t4", 320, {{"fp32", 8.1}, {"fp16", 65}, {"int8", 130}}},
      {"v100", 900, {{"fp32", 15.7}, {"fp16", 125}}},
      {"a100", 2039, ampere},
      {"a100-pcie-40gb", 1555, ampere},
      {"a100-pcie-80gb", 1935, ampere},
      {"l4", 300, {{"fp32", 30.3}, {"tf32", 60}, {"bf16", 121}, {"fp8", 242}}},
      {"l40s", 864, {{"fp32", 91.6}, {"tf32", 183}, {"bf16", 362}, {"fp8", 733}}},
      {"h100", 3350, hopper},
      {"h200", 4800, hopper},
      {"rtx4090", 1008, {{"fp32", 82.6}, {"bf16", 165.2}, {"int8", 660.6}}},
      {"tpu-v4", 1200, {{"bf16", 275}, {"int8", 275}}},
      {"xeon-phi-7250", 450, {{"fp32", 6.09}}}};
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
