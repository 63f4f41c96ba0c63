#include "sim/ops/rows/rows.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

struct RowKeys {
  Count m, n;
  std::size_t function;
};

Schema<RowKeys> row_schema() {
  return Schema<RowKeys>()
      .optional("m", &RowKeys::m, dimension(), "1", "Rows.")
      .required("n", &RowKeys::n, dimension(), "Values in a row.");
}

OpKind row_kind(std::string name, std::string summary, VectorFunction function) {
  return make_kind(std::move(name), std::move(summary), row_schema(),
                   [function](RowKeys keys, OpBuilder& builder) {
                     builder.add(dense_rows(function, keys.m, keys.n));
                   });
}

OpKind elementwise_kind() {
  using enum VectorFunction;
  static constexpr std::array functions{add, multiply, relu, silu, gelu,  divide,
                                        exp, sigmoid,  tanh, bias, scale, convert};
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const VectorFunction function : functions) names.emplace_back(info(function).name);
  return make_kind(
      "elementwise", "A function of each value; add is a residual connection.",
      row_schema().optional("function", &RowKeys::function, accepts::word(names), "add",
                            "add, multiply and divide take two inputs, and bias and scale a row "
                            "for all rows. convert only copies."),
      [](RowKeys keys, OpBuilder& builder) {
        builder.add(dense_rows(functions.at(keys.function), keys.m, keys.n));
      });
}

const RegisteredOp elementwise_op{elementwise_kind};
const RegisteredOp softmax_op{
    [] { return row_kind("softmax", "Softmax of each row.", VectorFunction::softmax); }};
const RegisteredOp norm_op{[] {
  return row_kind("norm", "RMS norm of each row, with a gain for each column.",
                  VectorFunction::rms_norm);
}};
const RegisteredOp layer_norm_op{
    [] { return row_kind("layer_norm", "Layer norm of each row.", VectorFunction::layer_norm); }};
const RegisteredOp rope_op{
    [] { return row_kind("rope", "Rotary position embedding.", VectorFunction::rope); }};
const RegisteredOp swiglu_op{[] {
  return row_kind("swiglu", "silu(gate) * up, without the projections.", VectorFunction::swiglu);
}};

}  // namespace

std::vector<TaskOperand> operands_of(const RowTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  std::vector<TaskOperand> operands{
      {"output", {task.rows, task.cols}, precision.activations, write}};
  for (const char extent : info(task.function).extent.substr(1)) {
    const bool is_gain = extent == 'r';
    operands.push_back(
        {is_gain ? "gain" : "input", {is_gain ? 1 : task.rows, task.cols}, precision.activations});
  }
  return operands;
}

Work work_of(const RowTask& task, const Precision& precision, Count /*step*/) {
  const VectorFunctionInfo& function = info(task.function);
  Work work{0, product(task.rows, task.cols, function.flops_per_element), 0,
            tile_bytes(precision.activations, task.rows, task.cols)};
  for (const char extent : function.extent.substr(1)) {
    work.read_bytes =
        checked_add(work.read_bytes,
                    tile_bytes(precision.activations, extent == 'r' ? 1 : task.rows, task.cols));
  }
  return work;
}

TaskTraits traits_of(const RowTask& task, const Precision& /*precision*/) {
  return {.tokens = task.rows};
}

std::string signature_of(const RowTask& task) {
  std::string name = fmt::format("{} m={} n={}", info(task.function).name, task.rows, task.cols);
  if (task.input_pitch != task.cols) return fmt::format("{} pitch={}", name, task.input_pitch);
  // Dense rows run as one long row, unless each has a reduction.
  if (task.output_pitch != task.cols && info(task.function).reductions == 0)
    return fmt::format("{} output_pitch={}", name, task.output_pitch);
  return name;
}

void compute_reference(const RowTask& task, const ReferenceContext& run) {
  for (Count row = 0; row < task.rows; ++row) {
    const auto input = [&](std::size_t i) {
      const std::string_view extent = info(task.function).extent;
      if (i >= extent.size()) return Values();
      return run.tensor(i, task.input_pitch).columns(0, task.cols).get(extent[i] == 'r' ? 0 : row);
    };
    run.tensor(0, task.output_pitch)
        .set(row, task.function == VectorFunction::softmax      ? softmax(input(1))
                  : task.function == VectorFunction::layer_norm ? layer_norm(input(1), input(2))
                  : task.function == VectorFunction::rms_norm
                      ? rms_norm(input(1), input(2))
                      : each_value(task.function, input(1), input(2)));
  }
}

}  // namespace xsim
