#include "sim/compile/placement/placement.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

const char* const chain = R"(
dtype: int8
ops:
  - {op: matmul, name: a, m: 256, n: 1024, k: 1024}
  - {op: matmul, name: b, m: 256, n: 1024, k: 1024, input: a})";
const char* const with_cxl = "extends: npu\ncomponents:\n  cxl: {extends: ddr5, channels: 8}";

TEST_CASE("a result that only the next op reads never leaves the chip") {
  const Fidelity fidelity = GENERATE(Fidelity::exact, Fidelity::roofline);
  const RunResult result = run(machine("npu"), workload(chain), fidelity);
  CHECK(result.ops[1].placement.at(0).at(0) ==
        std::pair<std::string, std::string>("input", "buffer"));
  CHECK(result.ops[0].figures.dram_write_bytes == 0);
  CHECK(result.ops[1].figures.dram_read_bytes == 1 * MiB);
  CHECK(result.ops[1].figures.dram_write_bytes == 256 * KiB);
  const RunResult spilled =
      run(machine("npu"), workload(chain, {"place.activations=hbm"}), fidelity);
  CHECK(spilled.total.dram_write_bytes == 512 * KiB);
  CHECK(result.total.time_s <= 1.03 * spilled.total.time_s);
}

TEST_CASE("the weights of a repeated op are read once") {
  const Fidelity fidelity = GENERATE(Fidelity::exact, Fidelity::fast, Fidelity::roofline);
  const RunResult result =
      run(machine("npu"), one_op("op: matmul, m: 1, n: 1024, k: 1024, repeat: 100"), fidelity);
  REQUIRE(result.ops.size() == 1);
  CHECK(result.ops[0].count == 100);
  CHECK(result.total.dram_read_bytes == 2 * MiB + 100 * 2048);
}

TEST_CASE("room is reused once a tensor's last reader has run, and what does not fit spills") {
  // Each result has 512 KiB, and two are live at once.
  std::string ops = "ops:\n  - {op: elementwise, function: relu, name: r0, m: 256, n: 1024}\n";
  for (int i = 1; i < 6; ++i)
    ops += fmt::format(
        "  - {{op: elementwise, function: relu, name: r{}, input: r{}, m: 256, n: 1024}}\n", i,
        i - 1);
  const auto written = [&](const char* size) {
    return run(machine(fmt::format(R"(
clock: 1 GHz
components:
  buffer: {{type: scratchpad, size: 64 KiB}}
  sram: {{type: scratchpad, size: {}}}
  memory: {{type: ideal_memory, bandwidth: 50 GB/s}})",
                                   size)),
               workload(ops))
        .total.dram_write_bytes;
  };
  CHECK(written("1 MiB") == 512 * KiB);
  CHECK(written("1023 KiB") == 3 * 512 * KiB);
  CHECK(written("511 KiB") == 6 * 512 * KiB);
}

TEST_CASE("with room for them, ResNet-50's activations never leave the chip") {
  const RunResult result = run(machine("npu"), workload("resnet50"), Fidelity::roofline);
  CHECK(result.warnings.empty());
  CHECK(result.total.dram_write_bytes == 1000 * 2);
}

TEST_CASE("tensors fill the memories in their order, unless they are placed") {
  const auto from_cxl = [](const Sets& machine_sets, const Sets& sets) {
    return counter(run(machine(with_cxl, machine_sets), workload(chain, sets)), "cxl",
                   "read_bytes");
  };
  CHECK(from_cxl({}, {}) == 0);
  CHECK(from_cxl({}, {"place.weights=cxl"}) == 2 * MiB);
  // Room for the activations and one matrix of weights.
  const Machine small = machine(R"(
clock: 1 GHz
components:
  array: {type: systolic}
  buffer: {type: scratchpad, size: 8 MiB}
  near: {type: ideal_memory, bandwidth: 500 GB/s, size: 2 MiB}
  far: {type: ideal_memory, bandwidth: 10 GB/s})");
  const RunResult result = run(small, workload(chain));
  CHECK(counter(result, "far", "read_bytes") == 1 * MiB);
  CHECK(result.ops[1].limited_by == "far");
  CHECK(result.ops[1].figures.roofline_time_s == Approx(real(MiB) / 10e9));
}

TEST_CASE("weights that are placed in a scratchpad are there from the start") {
  const RunResult result = run(machine("npu"), workload(chain, {"place.weights=buffer"}));
  CHECK(result.total.dram_read_bytes == 256 * KiB);
}

TEST_CASE("weights that are placed in a scratchpad must all fit at once") {
  CHECK_THAT(error_of([] { run(machine("npu"), workload("resnet50", {"place.weights=buffer"})); }),
             Contains("it holds 28 MiB"));
}

TEST_CASE("a shared scratchpad that is slower than the memory stays empty") {
  const std::string config = GENERATE("npu", "a100", "cpu");
  const Machine chip = machine("extends: " + config +
                               "\ncomponents:\n  sram: {type: scratchpad, size: 64 MiB, banks: 1, "
                               "bank_width: 1 B, ports: 1}");
  CHECK(counter(run(chip, workload(chain), Fidelity::fast), "sram", "write_bytes") == 0);
  const Workload placed = workload("ops: [{op: norm, m: 4, n: 256}]", {"place.activations=sram"});
  CHECK(counter(run(chip, placed), "sram", "write_bytes") == 2048);
}

TEST_CASE("a model has room only if each store holds what is placed in it") {
  const Machine chip = machine("npu");
  CHECK(has_room(chip, workload("tiny-llm", {"llm.batch=4096"})));
  CHECK(has_room(chip, workload("tiny-llm", {"place.kv=buffer"})));
  CHECK_FALSE(has_room(chip, workload("tiny-llm", {"llm.batch=4096", "place.kv=buffer"})));
}

TEST_CASE("a tiling that needs the whole scratchpad keeps it") {
  const RunResult result = run(machine("npu", {"buffer.size=2MiB"}),
                               one_op("op: matmul, m: 8, n: 2048, k: 1024, repeat: 9, tiling: "
                                      "{tile_n: 448, tile_k: 1024, stages: 2}"));
  CHECK(result.total.dram_read_bytes > 9 * 4 * MiB);
}

TEST_CASE("a placement that cannot be gets its file, line and cause") {
  const auto [config, place, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"npu", "{weights: hbn}", "did you mean \"hbm\""},
      {"npu", "{weight: hbm}", "did you mean \"weights\""},
      {"npu", "{weights: buffer}", "need 128 MiB, and it holds 28 MiB"},
      {"a100", "{weights: shared}", "holds only tiles"},
  }));
  const Machine chip = machine(config);
  const std::string text = "ops: [{op: matmul, m: 1, n: 8192, k: 8192}]\nplace: " + place;
  CHECK_THAT(error_of([&] { run(chip, workload(text), Fidelity::roofline); }),
             Contains(".yaml:2:") && Contains(cause));
}

TEST_CASE("an input must be another op's result, and one of another size gets a warning") {
  const std::string first =
      "ops:\n  - {op: matmul, name: a, m: 8, n: 64, k: 64}\n  - {op: norm, name: b, ";
  CHECK_THAT(error_of([&] { workload(first + "m: 8, n: 64, input: c}"); }),
             Contains(":3:") && Contains("unknown op"));
  CHECK_THAT(error_of([&] { workload(first + "m: 8, n: 64, input: b}"); }),
             Contains("its own result"));
  CHECK_THAT(workload(first + "m: 9, n: 64, input: a}").warnings.at(0),
             Contains(":3:") && Contains("no free operand"));
}

TEST_CASE("a larger buffer costs no more than 3% in time or traffic", "[long]") {
  const Workload work = GENERATE(workload("resnet50"), workload("bert"), workload("tiny-llm"));
  CAPTURE(work.name);
  double time_s = HUGE_VAL;
  double traffic = HUGE_VAL;
  for (const int kib : {256, 512, 1024, 2048, 4096, 8192, 32768}) {
    CAPTURE(kib);
    const Figures total =
        run(machine("npu", {fmt::format("buffer.size={}KiB", kib)}), work, Fidelity::fast).total;
    CHECK(total.time_s <= 1.03 * time_s);
    CHECK(real(total.dram_read_bytes + total.dram_write_bytes) <= 1.03 * traffic);
    time_s = std::min(time_s, total.time_s);
    traffic = std::min(traffic, real(total.dram_read_bytes + total.dram_write_bytes));
  }
}

}  // namespace
}  // namespace xsim::test
