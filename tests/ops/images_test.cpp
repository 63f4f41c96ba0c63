#include <set>

#include "sim/ir/graph/image_window.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("the positions that a filter touches are those that plain loops find") {
  Random random(5);
  for (int i = 0; i < 3000; ++i) {
    const Slide slide{random.between(1, 30), random.between(1, 6), random.between(1, 7),
                      random.between(1, 7),  random.between(0, 6), random.between(0, 6)};
    if (slide.reach() > slide.before + slide.size + slide.after) continue;
    std::set<Count> touched;
    for (Count place = 0; place < slide.outputs() * slide.taps; ++place) {
      const Count at =
          place / slide.taps * slide.stride + place % slide.taps * slide.dilation - slide.before;
      if (at >= 0 && at < slide.size) touched.insert(at);
    }
    REQUIRE(slide.touched() == std::ssize(touched));
  }
}

TEST_CASE("convolutions and pools keep the accounts on every kind of machine") {
  const Machine chip = machine(GENERATE("npu", "cpu", "t4", "m4-pro"));
  const auto [keys, macs] = GENERATE(table<std::string, Count>(
      {{"op: conv, batch: 2, height: 30, width: 20, channels: 24, filters: 40, filter: 3, padding: "
        "1, epilogue: add",
        2 * 30 * 20 * 40 * 9 * 24},
       {"op: conv, height: 33, width: 33, channels: 3, filters: 16, filter: 7, stride: 2, padding: "
        "3",
        17 * 17 * 16 * 49 * 3},
       {"op: conv, height: 20, width: 20, channels: 32, filters: 48, groups: 4, filter: 3x1, "
        "dilation: 2",
        16 * 20 * 48 * 3 * 8},
       {"op: conv, height: 28, width: 28, channels: 64, filters: 32, filter: 1, stride: 2",
        14 * 14 * 32 * 64},
       {"op: conv, height: 40, width: 40, channels: 96, filters: 96, groups: 96, filter: 3, "
        "padding: 1, epilogue: bias",
        40 * 40 * 96 * 9},
       {"op: pool, batch: 3, height: 31, width: 31, channels: 50, filter: 3, stride: 2, padding: 1",
        0},
       {"op: pool, function: average, height: 7, width: 7, channels: 512, filter: 7", 0}}));
  INFO(chip.name << ", " << keys);
  const RunResult result = run(chip, one_op(keys));
  CHECK(result.total.macs == macs);
  check_bounds(chip, result.total);
  check_causes(chip, result);
  check_conservation(chip, result);
  const auto sum = [&](const char* name) {
    return counter(result, chip.require(Role::vector_unit).name, name);
  };
  const Component* array = chip.find(Role::matrix_unit);
  CHECK((array != nullptr ? counter(result, array->name, "macs") : 0) + sum("macs") +
            sum("flops") / 2 >=
        macs);
}

TEST_CASE("an NPU reads a convolution's image about once, not once for each tap") {
  const RunResult result = run(
      machine("npu"),
      one_op(
          "op: conv, height: 112, width: 112, channels: 64, filters: 64, filter: 3, padding: 1"));
  CHECK(result.total.dram_read_bytes < 2 * 112 * 112 * 64 * 2);
}

TEST_CASE("a strided convolution reads every pixel under its taps, and few others") {
  const Machine chip = machine(GENERATE("cpu", "m4-pro", "t4", "npu"));
  const std::string keys = GENERATE("filters: 8", "filters: 40", "filters: 8, weight_dtype: q8_0");
  INFO(chip.name << ", " << keys);
  const RunResult result =
      run(chip,
          one_op("op: conv, height: 64, width: 64, channels: 256, filter: 3, stride: 4, " + keys));
  const Count touched = Count{48} * 48 * 256 * 2;
  CHECK(result.total.dram_read_bytes >= touched);
  // A cache fetches the lines that the quantised copy is written into.
  const Count copy = keys.ends_with("q8_0") ? tile_bytes(Dtype::q8_0, 16 * 16, 9 * 256) : 0;
  CHECK(result.total.dram_read_bytes < 3 * touched / 2 + copy);
  check_bounds(chip, result.total);
}

TEST_CASE("a large strided convolution on a CPU takes at least its roofline") {
  const Figures total = run(machine("cpu"),
                            one_op("op: conv, batch: 4, height: 224, width: 224, channels: 256, "
                                   "filter: 3, stride: 4, filters: 8"),
                            Fidelity::fast)
                            .total;
  // 168 x 168 pixels of each image, at 51.2 GB/s.
  CHECK(total.roofline_time_s == Approx(4 * 168 * 168 * 512 / 51.2e9).epsilon(0.01));
  CHECK(total.time_s >= total.roofline_time_s);
}

TEST_CASE("a sparse convolution keeps the accounts") {
  const Machine chip = GENERATE(machine("npu", {"array.sparsity=any"}), machine("a100"));
  const std::string sparsity = GENERATE("2:4", "3:7");
  const RunResult result =
      run(chip, one_op("op: conv, height: 20, width: 20, channels: 50, filters: 40, filter: 3, "
                       "stride: 2, padding: 1, sparsity: '" +
                       sparsity + "'"));
  CHECK(result.total.dram_read_bytes >= 20 * 20 * 50 * 2);
  check_bounds(chip, result.total);
}

TEST_CASE("sparse weights pay only where the array skips their zeros") {
  const auto timed = [](const Machine& chip, const std::string& keys) {
    return run(chip, one_op("op: matmul, n: 4096, k: 4096, " + keys), Fidelity::fast);
  };
  const auto gain = [&](const Machine& chip, const std::string& m, const std::string& sparsity) {
    const RunResult sparse = timed(chip, m + ", sparsity: '" + sparsity + "'");
    check_bounds(chip, sparse.total);
    return timed(chip, m).total.time_s / sparse.total.time_s;
  };
  const Machine skipping = machine("npu", {"array.sparsity=any"});
  CHECK(gain(skipping, "m: 4096", "2:4") == Approx(2).epsilon(0.1));
  // Half of the weights, and two bits for each of those.
  CHECK(gain(skipping, "m: 1", "2:4") == Approx(16.0 / 9).epsilon(0.1));
  CHECK(gain(machine("a100"), "m: 4096", "2:4") > 1.15);
  CHECK(gain(machine("a100"), "m: 64", "1:4") == 1);
  CHECK(gain(machine("npu"), "m: 64", "2:4") == 1);
}

TEST_CASE("the bundled ResNet-50 has the MACs of its ONNX graph") {
  CHECK(run(machine("npu"), workload("resnet50"), Fidelity::roofline).total.macs == 4'089'184'256);
}

}  // namespace
}  // namespace xsim::test
