
#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"

namespace xsim::test {
namespace {

const Workload& mixed() {
  static const Workload ops = workload(
      "ops: [{op: matmul, m: 200, n: 300, k: 400}, {op: softmax, m: 8, n: 999}, {op: matmul, m: 1, "
      "n: 64, k: 64, strategy: inline}, {op: all_reduce, n: 999, chips: 2}, {op: elementwise, m: "
      "900, n: 999}]");
  return ops;
}

double energy_of(const RunResult& result, const std::string& name) {
  return std::ranges::find(result.components, name, &ComponentResult::name)->energy_j;
}

TEST_CASE("energy is each count times its cost, and static power times the time") {
  const RunResult result =
      run(machine("npu", {"array.mac_energy={int8: 2 pJ}", "array.static_power=3W",
                          "buffer.byte_energy=1pJ", "buffer.area=0"}),
          one_op("op: matmul, m: 256, n: 512, k: 512, dtype: int8"));
  CHECK(energy_of(result, "array") ==
        Approx(256.0 * 512 * 512 * 2e-12 + 4 * 3 * result.total.time_s));
  const Count moved =
      counter(result, "buffer", "load_bytes") + counter(result, "buffer", "store_bytes") +
      counter(result, "array", "buffer_bytes") + counter(result, "vector", "buffer_bytes");
  CHECK(energy_of(result, "buffer") == Approx(real(moved) * 1e-12));
}

TEST_CASE(
    "the ops' energies and the components' both add up to the total, which the roofline bounds") {
  const Machine chip = machine(GENERATE("npu", "a100"));
  const RunResult result = run(chip, mixed());
  double by_op = 0;
  double by_component = 0;
  double area = 0;
  for (const OpResult& op : result.ops) by_op += op.figures.energy_j;
  for (const ComponentResult& component : result.components) {
    by_component += component.energy_j;
    area += component.area_mm2;
  }
  CHECK(by_op == Approx(result.total.energy_j));
  CHECK(by_component == Approx(result.total.energy_j));
  CHECK(area == Approx(result.area_mm2));
  const RunResult bound = run(chip, mixed(), Fidelity::roofline);
  CHECK(bound.total.energy_j > 0);
  CHECK(bound.total.energy_j < result.total.energy_j);
  CHECK(bound.area_mm2 == result.area_mm2);
}

TEST_CASE("every key for energy or area has an effect", "[long]") {
  const auto outcome = [](const Sets& sets, const char* config = "npu") {
    const Workload work = std::string_view(config) == npu_with_pim
                              ? one_op("op: matmul, m: 1, n: 512, k: 512, tiling: {kernel: memory}")
                              : mixed();
    const RunResult result = run(machine(config, sets), work);
    return std::pair(result.total.energy_j, result.area_mm2);
  };
  const auto usual = outcome({});
  const Machine npu = machine("npu");
  for (const Component& component : npu.components) {
    for (const Parameter& key : component.type->pricing.parameters) {
      const char* value = key.name == "mac_energy"       ? "{bf16: 9 pJ}"
                          : key.name.ends_with("energy") ? "77 pJ"
                          : key.name.ends_with("power")  ? "77 mW"
                                                         : "0.077 mm2";
      INFO(component.name << '.' << key.name);
      const char* config = key.name == "die_byte_energy"    ? npu_of_two_dies
                           : key.name == "bank_read_energy" ? npu_with_pim
                                                            : "npu";
      CHECK(outcome({fmt::format("{}.{}={}", component.name, key.name, value)}, config) !=
            outcome({}, config));
    }
  }
  CHECK(outcome({"leakage=0"}).first < usual.first);
  CHECK_THAT(run(machine("npu", {"tdp=1W"}), mixed()).warnings.at(0),
             Contains("its tdp is 1.00 W"));
}

TEST_CASE("a GPU on a large matmul draws between half of its TDP and its TDP", "[long]") {
  const Machine gpu =
      machine(GENERATE("t4", "v100", "a100", "a100-pcie-40gb", "a100-pcie-80gb", "l4", "l40s",
                       "rtx4090", "h100", "h200", "b200", "gb200", "rtx-pro-6000"),
              {"stack.rest=0us"});
  for (const std::string dtype : {"fp16", "fp32"}) {
    INFO(gpu.name << ", " << dtype);
    const RunResult result =
        run(gpu, one_op("op: matmul, m: 8192, n: 8192, k: 8192, dtype: " + dtype), Fidelity::fast);
    const double watts = result.total.power_w();
    CHECK(watts > gpu.tdp_w / 2);
    CHECK(watts < gpu.tdp_w);
    // A run may stand 2% below the clock that it could have, and the power goes with up to its
    // cube.
    if (result.ops[0].throttled_hz) CHECK(watts > 0.94 * gpu.tdp_w);
  }
}

}  // namespace
}  // namespace xsim::test
