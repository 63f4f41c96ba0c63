#include <cmath>
#include <cstring>

#include "sim/native/formats.hpp"
#include "sim/native/problem.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "tests/native/instruction_sets.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

using kernels::Matrix;
using kernels::oracle::Row;
namespace oracle = kernels::oracle;

/// Checks every row against the reference, in each instruction set, on one thread and three.
void check_everywhere(const std::string& keys) {
  const Workload parsed = one_op(keys);
  for (const kernels::InstructionSet& isa : sets_to_test()) {
    for (const Count threads : {1, 3}) {
      const kernels::Problem problem(parsed.phases[0].stages[0].ops[0]);
      problem.run(isa, threads);
      const kernels::Agreement agreement = problem.check(Count{1} << 40);
      CAPTURE(keys, isa.name, threads, agreement.error, agreement.tolerance);
      CHECK(agreement.holds());
    }
  }
}

Matrix floats(Count rows, Count cols, const std::vector<float>& values) {
  return {Dtype::fp32, rows, cols, values};
}

void check_near(const Row& got, const Row& wanted) {
  CHECK_THAT(got, Catch::Matchers::Approx(wanted).margin(1e-5));
}

}  // namespace

TEST_CASE("the oracles give results that were worked out by hand") {
  const Matrix input = floats(1, 2, {1, 2});
  const Matrix weights = floats(2, 2, {3, 4, -5, 1});
  check_near(oracle::matmul({{1, 2, 2}}, {input, weights}, 0), {11, -3});
  check_near(oracle::matmul({{1, 2, 2}, 1, VectorFunction::bias}, {input, weights, &input, 2}, 0),
             {23, -4});
  check_near(
      oracle::map_rows(VectorFunction::softmax, floats(1, 2, {0, std::log(3.0F)}), nullptr, 0),
      {0.25, 0.75});
  check_near(oracle::map_rows(VectorFunction::rms_norm, floats(1, 2, {1, 7}), &input, 0),
             {0.2, 2.8});
  check_near(oracle::map_rows(VectorFunction::gelu, input, nullptr, 0), {0.841192, 1.954598});
  // silu(11) is 10.999816.
  check_near(oracle::fused_ffn(input, weights, floats(2, 1, {1, -2}), 0), {-32.999449, 65.998898});

  const AttentionTask task{.heads = 1, .kv_heads = 1, .q_len = 2, .kv_len = 2, .causal = true};
  const Matrix queries = floats(2, 1, {1, 1});
  const Matrix keys = floats(2, 1, {0, std::log(3.0F)});
  const Matrix values = floats(2, 1, {4, 8});
  check_near(oracle::attention(task, queries, keys, values, 0), {4});
  check_near(oracle::attention(task, queries, keys, values, 1), {7});
}

TEST_CASE("a q4_k block has 256 weights in 144 bytes, laid out as in GGUF") {
  Matrix weights(Dtype::q4_k, 1, 256);
  CHECK(weights.pitch() == 144);
  kernels::Q4Block block{kernels::HalfScale{0x3800}, kernels::HalfScale{0x4000}, {}, {}};
  // Group 1 has scale 3 and min 5; group 5 has scale 0x27 and min 0x19.
  block.groups[1] = 0x83;
  block.groups[5] = 0x45;
  block.groups[9] = 0x97;
  block.nibbles[2] = 0xA0;
  block.nibbles[64] = 0x40;
  std::memcpy(weights.at(0), &block, sizeof block);
  const Row row = weights.row(0);
  CHECK(row[2] == 0);
  CHECK(row[32 + 2] == 0.5 * 3 * 10 - 2 * 5);
  CHECK(row[160] == 0.5 * 0x27 * 4 - 2 * 0x19);
}

TEST_CASE("matmuls match their oracle, packed and as dots, at ragged edges") {
  const char* dtypes =
      GENERATE("dtype: fp32", "dtype: bf16", "dtype: int8", "dtype: fp32, weight_dtype: bf16",
               "dtype: bf16, weight_dtype: fp32");
  for (const char* shape : {"m: 1, n: 1, k: 1", "m: 3, n: 37, k: 131",
                            "m: 23, n: 35, k: 67, batch: 2", "m: 2, n: 530, k: 5, batch: 2",
                            "m: 19, n: 9, k: 70, strategy: inline", "m: 14, n: 5, k: 1100"})
    check_everywhere(fmt::format("op: matmul, {}, {}", shape, dtypes));
}

TEST_CASE("a matmul of several cache blocks each way matches its oracle") {
  check_everywhere("op: matmul, m: 530, n: 3, k: 9, dtype: fp32");
  check_everywhere("op: matmul, m: 9, n: 1100, k: 9, dtype: fp32");
}

TEST_CASE("epilogues match their oracle, fused or not") {
  const char* epilogue = GENERATE("bias", "add", "relu", "silu", "gelu");
  for (const char* keys : {"m: 2, dtype: fp32", "m: 11, dtype: bf16", "m: 11, dtype: int8",
                           "m: 11, dtype: fp32, fused: false"})
    check_everywhere(fmt::format("op: matmul, n: 70, k: 9, epilogue: {}, {}", epilogue, keys));
}

TEST_CASE("oneDNN's matmuls match the oracle") {
  const char* dtype = GENERATE("fp32", "bf16", "int8");
  for (const char* keys : {"batch: 2", "epilogue: add"}) {
    check_everywhere(fmt::format(
        "op: matmul, m: 20, n: 33, k: 50, strategy: library, dtype: {}, {}", dtype, keys));
  }
}

TEST_CASE("int8 sums are exact at both ends of the range") {
  const Count rows = GENERATE(1, 12);
  std::vector<float> ends(rows * 100, -128);
  for (std::size_t i = 0; i < ends.size(); i += 4) ends[i] = 127;
  const Matrix input(Dtype::int8, rows, 100, ends);
  std::vector<float> columns(200, -128);
  std::fill_n(columns.begin(), 100, 127);
  const Matrix weights(Dtype::int8, 2, 100, columns);
  for (const kernels::InstructionSet& isa : sets_to_test()) {
    Matrix output(Dtype::int8, rows, 2);
    // A row adds up to -6425.
    kernels::matmul({{rows, 2, 100}}, {input, weights, nullptr, 1.0F / 12850}, output, {&isa});
    CAPTURE(isa.name);
    CHECK(output.row(rows - 1)[0] == Approx(-63.5).margin(0.5));
    CHECK(output.row(rows - 1)[1] == 64);
  }
}

TEST_CASE("q4_k loses nothing on an input that Q8 holds exactly") {
  std::vector<float> values(5 * 512);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = i % 256 == 9 ? -127 : static_cast<float>(scramble(i) % 255) - 127;
  const Matrix input = floats(5, 512, values);
  const Matrix weights = Matrix::random(Dtype::q4_k, 7, 512, 0.01, 3);
  const MatmulTask task{{5, 7, 512}};
  for (const kernels::InstructionSet& isa : sets_to_test()) {
    Matrix output(Dtype::fp32, 5, 7);
    kernels::matmul(task, {input, weights}, output, {&isa});
    const auto expected = [&](Count row) { return oracle::matmul(task, {input, weights}, row); };
    CAPTURE(isa.name);
    CHECK(kernels::compare(output, expected, 5, 0, 0).error < 1e-5);
  }
}

TEST_CASE("q4_k GEMVs and FFNs match their oracles") {
  check_everywhere("op: matmul, m: 1, n: 45, k: 768, weight_dtype: q4_k");
  const char* fused = GENERATE("true", "false");
  for (const char* keys : {"m: 1, hidden: 256, intermediate: 256, weight_dtype: q4_k",
                           "m: 2, hidden: 21, intermediate: 43, dtype: bf16",
                           "m: 13, hidden: 21, intermediate: 43, dtype: fp32"})
    check_everywhere(fmt::format("op: ffn, fused: {}, {}", fused, keys));
}

TEST_CASE("attention matches its oracle, flash and plain") {
  const char* fused = GENERATE("true", "false");
  for (const char* keys :
       {"heads: 1, head_dim: 1, q_len: 1, kv_len: 1",
        "heads: 6, kv_heads: 2, head_dim: 32, q_len: 1, kv_len: 150, batch: 2, dtype: bf16",
        "heads: 3, head_dim: 32, q_len: 1, kv_len: 70, dtype: fp32, strategy: matmuls",
        "heads: 2, kv_heads: 1, head_dim: 5, q_len: 60, kv_len: 140, causal: true, dtype: fp32",
        "heads: 3, head_dim: 3, q_len: 100, kv_len: 100, causal: true, dtype: fp32, strategy: dots",
        "heads: 2, head_dim: 20, q_len: 11, kv_len: 7, dtype: fp32, kv_dtype: bf16"})
    check_everywhere(fmt::format("op: attention, fused: {}, {}", fused, keys));
}

TEST_CASE("softmax, norm and element-wise ops match their oracles") {
  const char* op = GENERATE("softmax", "norm", "swiglu", "elementwise, function: add",
                            "elementwise, function: multiply", "elementwise, function: relu",
                            "elementwise, function: silu", "elementwise, function: gelu");
  for (const char* keys : {"n: 1, dtype: fp32", "m: 4, n: 147, dtype: fp32", "m: 3, n: 83"})
    check_everywhere(fmt::format("op: {}, {}", op, keys));
}

TEST_CASE("large values do not overflow the exponentials") {
  const Matrix input = floats(1, 3, {1000, -1000, 1000});
  for (const kernels::InstructionSet& isa : sets_to_test()) {
    Matrix output(Dtype::fp32, 1, 3);
    kernels::map_rows(VectorFunction::softmax, input, nullptr, output, {&isa});
    check_near(output.row(0), {0.5, 0, 0.5});
    for (const VectorFunction function : {VectorFunction::silu, VectorFunction::gelu}) {
      kernels::map_rows(function, input, nullptr, output, {&isa});
      check_near(output.row(0), {1000, 0, 1000});
    }
  }
}

TEST_CASE("the comparison finds a wrong value, a NaN and an Inf") {
  const auto agreement = [](const std::vector<float>& values, Count max_rows) {
    return kernels::compare(
        floats(3, 1, values), [](Count) { return Row{2}; }, max_rows, 1, 0.01);
  };
  CHECK(agreement({2, 2.01F, 2}, 3).holds());
  CHECK_FALSE(agreement({2, 2.03F, 2}, 3).holds());
  CHECK_FALSE(agreement({2, 2, 2.03F}, 2).holds());
  // These are looked for in rows that the reference does not compute, too.
  CHECK_FALSE(agreement({2, NAN, 2}, 2).holds());
  CHECK_FALSE(agreement({2, INFINITY, 2}, 2).holds());
}

TEST_CASE("zero sizes and wrong lengths are errors") {
  CHECK_THROWS_WITH(Matrix(Dtype::fp32, 0, 4), Contains("at least 1"));
  CHECK_THROWS_WITH(Matrix(Dtype::q4_k, 1, 100), Contains("multiple of 256"));
  CHECK_THROWS_WITH(floats(2, 2, {1, 2, 3}), Contains("3 values do not make 2 x 2"));

  const Matrix wide(Dtype::fp32, 2, 3);
  const Matrix narrow(Dtype::fp32, 2, 2);
  Matrix output(Dtype::fp32, 2, 2);
  using kernels::matmul;
  CHECK_NOTHROW(matmul({{2, 2, 3}}, {wide, wide}, output, {}));
  CHECK_THROWS_WITH(matmul({{2, 2, 0}}, {wide, wide}, output, {}), Contains("at least 1"));
  CHECK_THROWS_WITH(matmul({{2, 2, 3}}, {wide, narrow}, output, {}),
                    "the weights must be 2 x 3, not 2 x 2");
  CHECK_THROWS_WITH(oracle::matmul({{2, 2, 3}}, {narrow, wide}, 0), Contains("the input must be"));
  CHECK_THROWS_WITH(matmul({{2, 2, 3}, 1, VectorFunction::add}, {wide, wide}, output, {}),
                    Contains("needs a second input"));
  CHECK_THROWS_WITH(matmul({{2, 2, 3}}, {wide, wide}, output, {.threads = 0}),
                    Contains("one thread"));
  CHECK_THROWS_WITH(kernels::map_rows(VectorFunction::softmax, wide, nullptr, output, {}),
                    Contains("the output must be 2 x 3"));
  CHECK_THROWS_WITH(kernels::map_rows(VectorFunction::rms_norm, narrow, &narrow, output, {}),
                    Contains("must be 1 x 2"));
  CHECK_THROWS_WITH(kernels::fused_ffn(narrow, narrow, wide, output, output, {}),
                    Contains("the down weights must be"));
  AttentionTask task{.heads = 1, .kv_heads = 1, .head_dim = 2, .q_len = 2, .kv_len = 2};
  CHECK_THROWS_WITH(kernels::attention(task, narrow, narrow, wide, output, {}),
                    Contains("the values must be"));
  task.kv_heads = 0;
  CHECK_THROWS_WITH(kernels::attention(task, narrow, narrow, narrow, output, {}),
                    Contains("at least 1"));
}

}  // namespace xsim::test
