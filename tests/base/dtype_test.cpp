#include "sim/base/dtype.hpp"

#include "sim/machine/component/micro_kernel.hpp"
#include "sim/native/matrix.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

std::string small_matmul_in(Dtype dtype) {
  return fmt::format("op: matmul, m: 8, n: 64, k: 256, {}: {}",
                     is_blocked(dtype) ? "weight_dtype" : "dtype", info(dtype).name);
}

TEST_CASE("every dtype has a whole row, under a name of its own") {
  for (const Dtype dtype : all_dtypes) {
    const DtypeInfo& row = info(dtype);
    INFO(row.name);
    CHECK(parse_dtype(row.name) == dtype);
    CHECK(row.block_bytes > row.scale_bytes);
    const bool is_four_bit_input =
        dtype == Dtype::int4 || dtype == Dtype::mxfp4 || dtype == Dtype::nvfp4;
    CHECK(is_multiplied(dtype) == (!is_blocked(dtype) || is_four_bit_input));
    CHECK(row_bytes(row.unquantised, 1) == 2);
    if (is_blocked(dtype)) CHECK(row.to_float_steps > 0);
  }
}

TEST_CASE("every dtype that is multiplied has a counter of its own on an array") {
  for (const Dtype dtype : all_dtypes) {
    if (!is_multiplied(dtype)) continue;
    const std::string name(info(dtype).name);
    INFO(name);
    const Machine chip =
        machine("clock: 1 GHz\ncomponents:\n  array: {type: systolic, rows: 8, cols: 8, rates: {" +
                name + ": 1}}\n  buffer: {type: scratchpad, size: 1 MiB}\n  memory: {type: ddr5}");
    const RunResult result = run(chip, one_op("op: matmul, m: 8, n: 64, k: 256, dtype: " + name));
    CHECK(counter(result, "array", "macs") == 8 * 64 * 256);
    CHECK(counter(result, "array", "macs_" + name) == 8 * 64 * 256);
    CHECK(chip.require(Role::matrix_unit).costs.joules.at("macs_" + name) ==
          info(dtype).mac_energy);
  }
}

TEST_CASE("every dtype verifies on each architecture") {
  const std::string config = GENERATE("npu", "t4", "cpu");
  std::string ops = "ops:\n";
  for (const Dtype dtype : all_dtypes) ops += "  - {" + small_matmul_in(dtype) + "}\n";
  const Scratch scratch;
  const Process verified = run_xsim({"verify", config, scratch.write("ops.yaml", ops)});
  INFO(config << '\n' << verified.out << verified.err);
  CHECK(verified.exit_code == 0);
  CHECK_THAT(verified.out, Contains(" 0 skipped"));
}

TEST_CASE("every dtype makes a native matrix, or is refused by name") {
  for (const Dtype dtype : all_dtypes) {
    try {
      const kernels::Matrix matrix = kernels::Matrix::random(dtype, 1, 256, 1, 1);
      CHECK(matrix.row(0).size() == 256);
    } catch (const ValueError& error) {
      CHECK(error.what() == "no native kernel takes " + std::string(info(dtype).name));
    }
  }
}

TEST_CASE("a conversion takes the instructions that its dtypes' rows give") {
  using enum Dtype;
  CHECK(conversion_steps(tf32, fp32) == 0);
  CHECK(conversion_steps(fp32, tf32) == 1);
  CHECK(conversion_steps(bf16, int8) == 3);
  CHECK(conversion_steps(int8, bf16) == 2);
  CHECK(conversion_steps(int8, q8_0) == 5);
  CHECK(conversion_steps(q8_0, int8) == 0);
  CHECK(conversion_steps(mxfp4, int8) == 2);
  CHECK(conversion_steps(q4_k, fp16) == 4);
}

}  // namespace
}  // namespace xsim::test
