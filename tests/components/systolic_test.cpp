#include "tests/models/pe_array.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

Machine one_array(const std::string& keys) {
  return machine("clock: 1 GHz\ncomponents:\n  array: {type: systolic, " + keys +
                 "}\n  buffer: {type: scratchpad, size: 64 MiB}\n  hbm: {type: hbm2e}");
}

std::string lone_matmul(const MatmulShape& shape) {
  return one_kernel(
      "", fmt::format(
              "buffer A bf16 bytes=65536\nbuffer B bf16 bytes=65536\nbuffer C fp32 bytes=65536\n"
              "matmul C A B m={} n={} k={}",
              shape.m, shape.n, shape.k));
}

TEST_CASE("array cycles equal SCALE-Sim's on every reference row") {
  if (!has_reference_data()) return;
  const auto rows = read_csv(read_file(shared_path("systolic/gemm_reference.csv")));
  REQUIRE(rows.size() == 90);
  for (const auto& row : rows) {
    const std::string array = fmt::format("rows: {}, cols: {}, dataflow: {}", row.at("rows"),
                                          row.at("cols"), row.at("dataflow"));
    const std::string op =
        fmt::format("op: matmul, m: {}, n: {}, k: {}", row.at("m"), row.at("n"), row.at("k"));
    CAPTURE(array, op);
    const RunResult result = run(one_array(array), one_op(op));
    CHECK(result.total.cycles.compute() == std::stoll(row.at("cycles_reported")) + 1);
    CHECK(counter(result, "array", "input_reads") == std::stoll(row.at("ifmap_sram_reads")));
    CHECK(counter(result, "array", "weight_reads") == std::stoll(row.at("filter_sram_reads")));
    // SCALE-Sim counts too many writes when the outputs are stationary.
    if (row.at("dataflow") != "os")
      CHECK(counter(result, "array", "output_writes") == std::stoll(row.at("ofmap_sram_writes")));
  }
}

TEST_CASE("array cycles equal those of a model that is clocked PE by PE") {
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const Count rows = random.up_to(16);
    const Count cols = random.up_to(16);
    const std::string keys =
        fmt::format("rows: {}, cols: {}, dataflow: {}, overlap_folds: {}", rows, cols,
                    std::array{"os", "ws", "is"}.at(i % 3), i % 2 == 1);
    const MatmulShape shape{random.up_to(50), random.up_to(50), random.up_to(50)};
    CAPTURE(keys, shape.m, shape.n, shape.k);
    const Machine chip = one_array(keys);
    CHECK(cycles(replay_text(chip, lone_matmul(shape))) ==
          clock_pe_array(chip.require(Role::matrix_unit).can.array, shape));
  }
}

TEST_CASE("a dtype's rate packs steps of k into a PE") {
  const auto taken = [](const char* rate) {
    return cycles(replay_text(one_array(fmt::format("rows: 8, cols: 8, rates: {{bf16: {}}}", rate)),
                              lone_matmul({10, 8, 32})));
  };
  constexpr Cycles fold = 2 * 8 + 8 + 10 - 2;
  CHECK(taken("1") == 4 * fold);
  CHECK(taken("2") == 2 * fold);
  CHECK(taken("0.5") == 8 * fold);
}

}  // namespace
}  // namespace xsim::test
