#include "tests/support/accounts.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

const char* const large_fp16_matmul = "op: matmul, m: 1024, n: 1024, k: 1024, dtype: fp16";

TEST_CASE("a stack's fallback dtype takes every kind of product to the arrays") {
  const std::string op = GENERATE(
      "op: matmul, m: 1024, n: 1024, k: 1024",
      "op: attention, heads: 4, head_dim: 128, q_len: 256, kv_len: 256",
      "op: conv, height: 28, width: 28, channels: 128, filters: 128, filter: 3, padding: 1");
  INFO(op);
  const Machine tpu = machine("tpu-v4");
  const RunResult native = run(tpu, one_op(op));
  const RunResult converted = run(tpu, one_op(op + ", dtype: fp16"));
  CHECK(counter(converted, "mxu", "macs_bf16") == converted.total.macs);
  CHECK(counter(converted, "vpu", "macs") == 0);
  CHECK(counter(converted, "vpu", "elements") > counter(native, "vpu", "elements"));
  CHECK(converted.total.roofline_time_s == native.total.roofline_time_s);
  CHECK(converted.total.time_s < 1.5 * native.total.time_s);
  check_bounds(tpu, converted.total);
  CHECK(native.notes.empty());
  CHECK_THAT(converted.notes.at(0), Contains("no fp16") && Contains("convert it to bf16"));
}

TEST_CASE("the stack decides whether a dtype is converted, on any machine") {
  const Workload work = one_op("op: matmul, m: 64, n: 64, k: 64, dtype: bf16");
  const auto with = [&](const std::string& fallback) {
    return run(machine("npu", {"array.rates.bf16=0", "array.rates.tf32=0",
                               "stack.fallback_dtype=" + fallback}),
               work);
  };
  CHECK(counter(with("none"), "array", "macs") == 0);
  CHECK(counter(with("fp32"), "array", "macs_fp32") == 64 * 64 * 64);
  const RunResult lacking = with("tf32");
  CHECK(counter(lacking, "array", "macs") == 0);
  CHECK_THAT(lacking.notes.at(0), Contains("neither bf16 nor stack.fallback_dtype, tf32"));
}

TEST_CASE("only what goes to the arrays is said to be converted, and a lack of arrays is named") {
  CHECK(
      run(machine("tpu-v4"), one_op("op: matmul, m: 8, n: 8, k: 8, dtype: fp16, strategy: inline"))
          .notes.empty());
  CHECK_THAT(machine("cpu", {"stack.fallback_dtype=fp16"}).caveats.at(0), Contains("no effect"));
}

TEST_CASE("wide lanes multiply near their roofline") {
  const Machine tpu = machine("tpu-v4", {"stack.fallback_dtype=none"});
  const Machine npu = machine("npu", {"stack.uses_matrix_units=false"});
  for (const auto& [chip, op] :
       {std::pair(&tpu, large_fp16_matmul),
        {&npu, large_fp16_matmul},
        {&npu, "op: attention, heads: 8, head_dim: 128, q_len: 1024, kv_len: 1024, dtype: fp16"}}) {
    const Figures total = run(*chip, one_op(op), Fidelity::fast).total;
    INFO(chip->name << ", " << op);
    check_bounds(*chip, total);
    CHECK(total.time_s < 1.25 * total.roofline_time_s);
  }
}

}  // namespace
}  // namespace xsim::test
