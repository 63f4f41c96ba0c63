#include "sim/native/checks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xsim::kernels {
namespace {

void require_positive(std::initializer_list<Count> sizes) {
  if (std::min(sizes) < 1) throw ValueError("every size must be at least 1");
}

void require_second(const Matrix* second, Count rows, Count cols, Dtype dtype) {
  if (rows == 0 && second != nullptr) throw ValueError("this function takes no second input");
  if (rows == 0) return;
  if (second == nullptr) throw ValueError("this function needs a second input");
  second->require("the second input", rows, cols, dtype);
}

}  // namespace

void check_float_dtype(Dtype dtype, std::string_view of) {
  if (dtype != Dtype::fp32 && dtype != Dtype::bf16)
    throw ValueError(fmt::format("native {} takes fp32 or bf16, not {}", of, info(dtype).name));
}

void check_matmul_dtypes(Dtype input, Dtype weights, Strategy strategy) {
  if (instruction_sets().back().matmul(input, weights).dots == nullptr) {
    throw ValueError(
        fmt::format("no native matmul of {} by {}; there are fp32 or bf16 by fp32, bf16 or q4_k, "
                    "and int8 by int8",
                    info(input).name, info(weights).name));
  }
  if (strategy == Strategy::library && is_blocked(weights))
    throw ValueError(fmt::format("oneDNN has no {} weights", info(weights).name));
}

void check_inputs(const MatmulTask& task, const MatmulInputs& inputs) {
  const auto [m, n, k] = task.shape;
  require_positive({task.batch, m, n, k});
  inputs.input.require("the input", product(task.batch, m), k);
  inputs.weights.require("the weights", product(task.batch, n), k);
  require_second(inputs.addend, task.addend_rows(task.batch * m), n, inputs.input.dtype());
  if (n % task.column_grain() != 0) throw ValueError("SwiGLU needs an even number of columns");
  // A product of an unsigned and a signed byte has 15 bits, and a sum 31.
  if (inputs.input.dtype() == Dtype::int8 && k > 65536)
    throw ValueError("k must be at most 65536 in int8, or the sums could overflow");
  using enum VectorFunction;
  constexpr std::array epilogues{bias, add, relu, silu, gelu, swiglu};
  if (task.epilogue && std::ranges::count(epilogues, *task.epilogue) == 0)
    throw ValueError(fmt::format("{} is not an epilogue", info(*task.epilogue).name));
}

void check_inputs(VectorFunction function, const Matrix& first, const Matrix* second) {
  const std::string_view extent = info(function).extent;
  const Count rows = extent.size() < 3 ? 0 : extent[2] == 'r' ? 1 : first.rows();
  require_second(second, rows, first.cols(), first.dtype());
}

void check_inputs(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
                  const Matrix& values) {
  require_positive({task.batch, task.heads, task.kv_heads, task.head_dim, task.q_len, task.kv_len});
  if (task.heads % task.kv_heads != 0) throw ValueError("heads must be a multiple of kv_heads");
  if (task.causal && task.q_len > task.kv_len)
    throw ValueError("under a causal mask, kv_len must be at least q_len");
  queries.require("the queries", product(task.batch, task.q_len, task.heads), task.head_dim);
  keys.require("the keys", product(task.batch, task.kv_heads, task.kv_len), task.head_dim);
  values.require("the values", keys.rows(), keys.cols(), keys.dtype());
}

void check_execution(const Execution& execution) {
  if (execution.threads < 1) throw ValueError("a kernel needs at least one thread");
}

}  // namespace xsim::kernels
