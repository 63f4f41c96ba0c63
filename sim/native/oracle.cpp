#include "sim/native/oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/native/checks.hpp"

namespace xsim::kernels::oracle {
namespace {

double dot(const Row& a, const Row& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// `input` times `count` rows of `weights`.
Row project(const Row& input, const Matrix& weights, Count first, Count count) {
  weights.require("the weights", weights.rows(), std::ssize(input));
  Row sums(count);
  for (Count i = 0; i < count; ++i) sums[i] = dot(input, weights.row(first + i));
  return sums;
}

Row project(const Row& input, const Matrix& weights) {
  return project(input, weights, 0, weights.rows());
}

double of_values(VectorFunction function, double x, double y) {
  using enum VectorFunction;
  switch (function) {
    case add:
    case bias: return x + y;
    case multiply: return x * y;
    case relu: return std::max(x, 0.0);
    case silu: return x / (1 + std::exp(-x));
    case swiglu: return x / (1 + std::exp(-x)) * y;
    case gelu:
      return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    default: throw ValueError(fmt::format("there is no native {}", info(function).name));
  }
}

Row of_rows(VectorFunction function, Row row, const Row& second = {}) {
  if (function == VectorFunction::softmax) {
    const double largest = std::ranges::max(row);
    for (double& value : row) value = std::exp(value - largest);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row) value /= sum;
  } else if (function == VectorFunction::rms_norm) {
    const double size = std::sqrt(dot(row, row) / real(std::ssize(row)) + norm_epsilon);
    for (std::size_t i = 0; i < row.size(); ++i) row[i] *= second.at(i) / size;
  } else {
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = of_values(function, row[i], second.empty() ? 0 : second.at(i));
  }
  return row;
}

Row swiglu_of_pairs(const Row& pairs) {
  Row gated(pairs.size() / 2);
  for (std::size_t i = 0; i < gated.size(); ++i)
    gated[i] = of_values(VectorFunction::swiglu, pairs[2 * i], pairs[2 * i + 1]);
  return gated;
}

Row row_or_none(const Matrix* matrix, Count row) {
  return matrix == nullptr ? Row{} : matrix->row(row % matrix->rows());
}

}  // namespace

Row matmul(const MatmulTask& task, const MatmulInputs& inputs, Count row) {
  check_inputs(task, inputs);
  const auto [m, n, k] = task.shape;
  Row sums = project(inputs.input.row(row), inputs.weights, row / m * n, n);
  for (double& sum : sums) sum *= inputs.scale;
  if (task.epilogue == VectorFunction::swiglu) {
    sums = swiglu_of_pairs(sums);
  } else if (task.epilogue) {
    sums = of_rows(*task.epilogue, sums, row_or_none(inputs.addend, row));
  }
  if (inputs.input.dtype() == Dtype::int8) {
    for (double& sum : sums) sum = std::clamp(sum, -128.0, 127.0);
  }
  return sums;
}

Row map_rows(VectorFunction function, const Matrix& first, const Matrix* second, Count row) {
  check_inputs(function, first, second);
  return of_rows(function, first.row(row), row_or_none(second, row));
}

Row attention(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
              const Matrix& values, Count row) {
  check_inputs(task, queries, keys, values);
  const Count token = row / task.heads % task.q_len;
  const Count sequence = row / task.heads / task.q_len;
  const Count kv_head = row % task.heads / (task.heads / task.kv_heads);
  const Count first = (sequence * task.kv_heads + kv_head) * task.kv_len;
  const Count seen = task.causal ? task.kv_len - task.q_len + token + 1 : task.kv_len;
  Row scores = project(queries.row(row), keys, first, seen);
  for (double& score : scores) score /= std::sqrt(real(task.head_dim));
  const Row weights = of_rows(VectorFunction::softmax, scores);
  Row result(task.head_dim);
  for (Count key = 0; key < seen; ++key) {
    const Row value = values.row(first + key);
    for (Count i = 0; i < task.head_dim; ++i) result[i] += weights[key] * value[i];
  }
  return result;
}

Row fused_ffn(const Matrix& input, const Matrix& gate_and_up, const Matrix& down, Count row) {
  gate_and_up.require("the gate and up weights", 2 * down.cols(), input.cols());
  return project(swiglu_of_pairs(project(input.row(row), gate_and_up)), down);
}

Row unfused_ffn(const Matrix& input, const Matrix& gate, const Matrix& up, const Matrix& down,
                Count row) {
  up.require("the up weights", gate.rows(), gate.cols());
  const Row token = input.row(row);
  return project(of_rows(VectorFunction::swiglu, project(token, gate), project(token, up)), down);
}

}  // namespace xsim::kernels::oracle
