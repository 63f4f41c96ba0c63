#include "sim/native/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/units.hpp"
#include "sim/native/host.hpp"

namespace xsim::kernels {
namespace {

/// Seven bits at most, which oneDNN multiplies exactly on any processor.
constexpr double int8_deviation = 36;

template <class Shape>
const Shape* shape_of(const Task& task) {
  return task.shape.as<Shape>();
}

std::string name_of(VectorFunction function) { return std::string(info(function).name); }

/// A matmul's epilogue may be a task of its own.
const RowTask* separate_epilogue(const Op& op) { return shape_of<RowTask>(op.tasks.back()); }

bool is_fused_ffn(const Op& op) { return op.tasks.size() == 2; }

Description describe_matmul(const Op& op, const MatmulTask& task) {
  const auto [m, n, k] = task.shape;
  if (op.kind == "conv" || !task.sparsity.is_dense())
    throw ValueError("there is no native convolution or sparse matmul");
  check_matmul_dtypes(op.precision.activations, op.precision.weights, op.strategy);
  if (op.kind == "ffn") {
    check_float_dtype(op.precision.activations, "ffn");
    return {{{"m", m},
             {"hidden", k},
             {"intermediate", task.outputs(n)},
             {"fused", Count{is_fused_ffn(op)}}},
            op.precision.weights,
            m};
  }
  if (task.epilogue == VectorFunction::swiglu)
    throw ValueError("a matmul with SwiGLU is timed only as part of an ffn");
  Fields keys{{"batch", task.batch}, {"m", m}, {"n", n}, {"k", k}};
  const RowTask* separate = separate_epilogue(op);
  if (separate != nullptr) check_float_dtype(op.precision.activations, "unfused epilogue");
  if (const auto epilogue = separate != nullptr ? separate->function : task.epilogue) {
    keys.emplace_back("epilogue", name_of(*epilogue));
    keys.emplace_back("fused", Count{separate == nullptr});
  }
  return {keys, op.precision.weights, product(task.batch, m)};
}

Description describe_attention(const Op& op, const AttentionTask& task) {
  if (task.window > 0 || task.value_width() != task.head_dim)
    throw ValueError("native attention has no window, and one size of head");
  check_float_dtype(op.precision.activations, "attention");
  check_float_dtype(op.precision.kv, "attention");
  return {{{"batch", task.batch},
           {"heads", task.heads},
           {"kv_heads", task.kv_heads},
           {"head_dim", task.head_dim},
           {"q_len", task.q_len},
           {"kv_len", task.kv_len},
           {"causal", Count{task.causal}},
           {"fused", Count{task.fused}}},
          op.precision.kv,
          product(task.batch, task.q_len)};
}

Description describe_rows(const Op& op, const RowTask& task) {
  using enum VectorFunction;
  if (task.function == convert || task.function == rope || task.function > softmax)
    throw ValueError("there is no native " + name_of(task.function));
  check_float_dtype(op.precision.activations, op.kind);
  Fields keys{{"m", task.rows}, {"n", task.cols}};
  if (op.kind == "elementwise") keys.emplace_back("function", name_of(task.function));
  return {keys, op.precision.activations, task.rows};
}

void check_memory(const Op& op) {
  Count bytes = checked_add(work_of(op, 0).bytes(), op.internal_bytes);
  if (op.strategy == Strategy::library) bytes = product(bytes, 4);
  const auto* task = shape_of<AttentionTask>(op.tasks.front());
  if (task != nullptr && !task->fused)
    bytes =
        checked_add(bytes, product(task->batch, task->heads, task->q_len, task->kv_len + 48, 4));
  if (bytes > host().memory_bytes / 4 * 3) {
    throw ValueError(fmt::format("it needs {}, and this computer has {}", format_bytes(bytes),
                                 format_bytes(host().memory_bytes)));
  }
}

/// The tolerance for rounding the output to `dtype`, with a margin for summation order.
double rounding_tolerance(Dtype dtype) {
  return dtype == Dtype::fp32 ? 1e-4 : dtype == Dtype::bf16 ? 1e-2 : 0.51 / 127;
}

}  // namespace

Agreement compare(const Matrix& output, const std::function<oracle::Row(Count)>& expected,
                  Count max_rows, double typical, double tolerance) {
  Agreement agreement{.tolerance = tolerance};
  const Count rows = output.rows();
  for (Count row = 0; row < rows && agreement.is_finite; ++row) {
    agreement.is_finite =
        std::ranges::all_of(output.row(row), [](double value) { return std::isfinite(value); });
  }
  double largest = typical;
  double difference = 0;
  for (Count i = 0; i < std::min(rows, max_rows); ++i) {
    const Count seeded = i == 1 ? rows - 1 : static_cast<Count>(scramble(i) % rows);
    const Count row = rows <= max_rows || i == 0 ? i : seeded;
    const oracle::Row got = output.row(row);
    const oracle::Row wanted = expected(row);
    for (std::size_t col = 0; col < got.size(); ++col) {
      largest = std::max(largest, std::abs(wanted.at(col)));
      difference = std::max(difference, std::abs(got[col] - wanted[col]));
    }
  }
  agreement.error = share(difference, largest);
  return agreement;
}

Description describe(const Op& op) {
  if (op.precision.block_input)
    throw ValueError("no native kernel takes 4-bit activations or a quantised input");
  const Task& first = op.tasks.front();
  Description description;
  if (const auto* product = shape_of<MatmulTask>(first)) {
    description = describe_matmul(op, *product);
  } else if (const auto* heads = shape_of<AttentionTask>(first)) {
    if (op.tasks.size() > 1 || heads->has_sinks || heads->chunks > 1 || heads->picked_from > 0)
      throw ValueError("no native attention has sinks, chunks or top_k");
    description = describe_attention(op, *heads);
  } else if (const auto* rows = shape_of<RowTask>(first); rows != nullptr && op.tasks.size() == 1) {
    description = describe_rows(op, *rows);
  } else {
    throw ValueError("there is no native " + op.kind);
  }
  check_memory(op);
  return description;
}

Problem::Problem(const Op& op)
    : precision_(op.precision),
      strategy_(op.strategy),
      work_(work_of(op, 0)),
      tolerance_(rounding_tolerance(op.precision.activations)) {
  describe(op);
  if (const auto* heads = shape_of<AttentionTask>(op.tasks.front())) {
    pose(*heads);
  } else if (const auto* rows = shape_of<RowTask>(op.tasks.front())) {
    pose(*rows);
  } else if (op.kind == "ffn") {
    pose_ffn(op);
  } else {
    pose_matmul(op);
  }
}

Agreement Problem::check(Count max_macs) const {
  const Count per_row = work_.macs / output_->rows() + 20 * output_->cols();
  return compare(*output_, expected_, std::max<Count>(2, max_macs / per_row), typical_, tolerance_);
}

/// A deviation of 0 makes an output tensor.
Matrix& Problem::add_tensor(Dtype dtype, Count rows, Count cols, double deviation) {
  if (deviation == 0) return tensors_.emplace_back(dtype, rows, cols);
  return tensors_.emplace_back(Matrix::random(
      dtype, rows, cols, dtype == Dtype::int8 ? int8_deviation : deviation, tensors_.size()));
}

/// The weights are scaled so that a product has about the magnitude of its input.
Matrix& Problem::add_weights(Count rows, Count cols) {
  // The input is rounded to eight bits on the way.
  if (is_blocked(precision_.weights)) tolerance_ += 0.02;
  return add_tensor(precision_.weights, rows, cols, 1 / std::sqrt(real(cols)));
}

void Problem::pose_matmul(const Op& op) {
  const Dtype dtype = precision_.activations;
  const MatmulTask task = *op.tasks.front().shape.as<MatmulTask>();
  const auto [m, n, k] = task.shape;
  MatmulTask whole = task;
  if (const RowTask* separate = separate_epilogue(op)) whole.epilogue = separate->function;
  const Count addend_rows = whole.addend_rows(task.batch * m);
  const MatmulInputs inputs{
      add_tensor(dtype, task.batch * m, k, 1), add_weights(task.batch * n, k),
      addend_rows > 0 ? &add_tensor(dtype, addend_rows, n, 1) : nullptr,
      dtype == Dtype::int8 ? static_cast<float>(1 / (int8_deviation * std::sqrt(real(k)))) : 1};
  output_ = &add_tensor(dtype, task.batch * m, n, 0);
  typical_ = dtype == Dtype::int8 ? 127 : 1;
  expected_ = [=](Count row) { return oracle::matmul(whole, inputs, row); };
  run_ = [=, this](const Execution& execution) {
    if (task.epilogue == whole.epilogue) return matmul(task, inputs, *output_, execution);
    matmul(task, {inputs.input, inputs.weights}, *output_, execution);
    map_rows(*whole.epilogue, *output_, inputs.addend, *output_, execution);
  };
}

void Problem::pose_ffn(const Op& op) {
  const Dtype dtype = precision_.activations;
  const auto [m, hidden, intermediate] = op.tasks.back().shape.as<MatmulTask>()->shape;
  // What passes between the projections is rounded too.
  tolerance_ *= 2;
  const Matrix& input = add_tensor(dtype, m, hidden, 1);
  const Matrix& down = add_weights(hidden, intermediate);
  output_ = &add_tensor(dtype, m, hidden, 0);
  if (is_fused_ffn(op)) {
    const Matrix& gate_and_up = add_weights(2 * intermediate, hidden);
    Matrix& gated = add_tensor(dtype, m, intermediate, 0);
    expected_ = [&](Count row) { return oracle::fused_ffn(input, gate_and_up, down, row); };
    run_ = [&](const Execution& execution) {
      fused_ffn(input, gate_and_up, down, gated, *output_, execution);
    };
    return;
  }
  const Matrix& gate = add_weights(intermediate, hidden);
  const Matrix& up = add_weights(intermediate, hidden);
  const auto temporaries = std::make_shared<FfnTemporaries>(
      FfnTemporaries{{dtype, m, intermediate}, {dtype, m, intermediate}, {dtype, m, intermediate}});
  expected_ = [&](Count row) { return oracle::unfused_ffn(input, gate, up, down, row); };
  run_ = [&, temporaries](const Execution& execution) {
    unfused_ffn(input, gate, up, down, *temporaries, *output_, execution);
  };
}

void Problem::pose(const AttentionTask& task) {
  const Count rows = task.batch * task.q_len * task.heads;
  const Count cached = task.batch * task.kv_heads * task.kv_len;
  // Scores that differ widely make a wrong key or a wrong mask show.
  const Matrix& queries = add_tensor(precision_.activations, rows, task.head_dim, 2);
  const Matrix& keys = add_tensor(precision_.kv, cached, task.head_dim, 1);
  const Matrix& values = add_tensor(precision_.kv, cached, task.head_dim, 1);
  output_ = &add_tensor(precision_.activations, rows, task.head_dim, 0);
  typical_ = 1 / std::sqrt(real(task.kv_len));
  expected_ = [&, task](Count row) { return oracle::attention(task, queries, keys, values, row); };
  run_ = [&, task](const Execution& execution) {
    attention(task, queries, keys, values, *output_, execution);
  };
}

void Problem::pose(const RowTask& task) {
  const Dtype dtype = precision_.activations;
  const VectorFunction function = task.function;
  const std::string_view extent = info(function).extent;
  const Matrix& first = add_tensor(dtype, task.rows, task.cols, 2);
  const Matrix* second = extent.size() < 3
                             ? nullptr
                             : &add_tensor(dtype, extent[2] == 'r' ? 1 : task.rows, task.cols, 1);
  output_ = &add_tensor(dtype, task.rows, task.cols, 0);
  typical_ = function == VectorFunction::softmax ? 1 / real(task.cols) : 1;
  expected_ = [=, &first](Count row) { return oracle::map_rows(function, first, second, row); };
  run_ = [=, this, &first](const Execution& execution) {
    map_rows(function, first, second, *output_, execution);
  };
}

}  // namespace xsim::kernels
