#include "sim/ops/matmul/matmul.hpp"

#include <fmt/format.h>

#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

struct MatmulKeys {
  Count m = 1, n = 1, k = 1, batch = 1;
  std::optional<VectorFunction> epilogue;
  bool fused = true;
  Sparsity sparsity;
};

void build_matmul(const MatmulKeys& keys, OpBuilder& builder) {
  const TensorRef output = add_matmul({.shape = {keys.m, keys.n, keys.k},
                                       .batch = keys.batch,
                                       .epilogue = keys.fused ? keys.epilogue : std::nullopt,
                                       .sparsity = keys.sparsity},
                                      builder)
                               .at(2);
  if (!keys.epilogue || keys.fused) return;
  const Count rows = product(keys.batch, keys.m);
  builder.add(dense_rows(*keys.epilogue, rows, keys.n), {{0, output}, {1, output}});
}

OpKind matmul_kind() {
  return make_kind(
      "matmul", "An m x k input times k x n weights.",
      Schema<MatmulKeys>()
          .required("m", &MatmulKeys::m, dimension(), "Rows of the input.")
          .required("n", &MatmulKeys::n, dimension(), "Columns of the output.")
          .required("k", &MatmulKeys::k, dimension(), "The length of each dot product.")
          .optional("batch", &MatmulKeys::batch, dimension(), "1",
                    "Independent products, each with weights of its own.")
          .optional("epilogue", &MatmulKeys::epilogue, accepts_epilogue(), "none",
                    "Applied to the product; add is a residual connection.")
          .optional("fused", &MatmulKeys::fused, accepts::flag(), "true",
                    "The epilogue runs in the matmul's kernel, not in one of its own.")
          .optional("sparsity", &MatmulKeys::sparsity, accepts_sparsity(), "1:1",
                    "At most N of each M weights along k are not zero."),
      build_matmul, {Strategy::inline_lanes, Strategy::library}, true, matmul_harness());
}

const RegisteredOp matmul_op{matmul_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const MatmulTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const auto [m, n, k] = task.shape;
  const Dtype result = task.output_dtype.value_or(precision.activations);
  const auto rows_of = [&](Count width) {
    return task.groups.empty() ? std::vector{task.batch, task.shape.m, width}
                               : std::vector{task.rows(), width};
  };
  std::vector<TaskOperand> operands{
      {"input",
       task.window ? std::vector{task.batch, task.window->pixels(), task.window->channels}
                   : rows_of(k),
       precision.matmul_input()},
      {"weights", {task.batch, n, k}, precision.weights, read, Content::weights},
      {"output", rows_of(task.outputs(n)), result, write}};
  if (const Count rows = task.all_addend_rows(); rows > 0)
    operands.push_back({"addend", {rows, n}, result});
  return operands;
}

Work work_of(const MatmulTask& task, const Precision& precision, Count /*step*/) {
  const auto [m, n, k] = task.shape;
  const Count outputs = task.outputs(n);
  const Count rows = task.rows();
  const Count kept = task.sparsity.kept_of(k);
  const Count input = task.window ? tile_bytes(precision.activations,
                                               product(task.batch, task.window->touched_pixels()),
                                               task.window->channels)
                                  : tile_bytes(precision.matmul_input(), rows, k);
  const Count weights = task.weight_bytes(precision.weights);
  const Count epilogue = task.epilogue ? info(*task.epilogue).flops_per_element : 0;
  return {
      .macs = product(rows, n, k),
      .vector_flops = product(rows, outputs, epilogue),
      .read_bytes = checked_add(checked_add(input, weights),
                                tile_bytes(precision.activations, task.all_addend_rows(), n)),
      .write_bytes = tile_bytes(task.output_dtype.value_or(precision.activations), rows, outputs),
      .skipped_macs = product(rows, n, k - kept)};
}

TaskTraits traits_of(const MatmulTask& task, const Precision& precision) {
  const auto [m, n, k] = task.shape;
  const bool is_dense = task.sparsity.is_dense();
  return {.tokens = m,
          .is_matmul = true,
          .is_gemv = m == 1 || n == 1,
          .persistent_bytes = tile_bytes(precision.weights, product(task.batch, n), k),
          .whole_row_pins =
              is_dense && !task.window ? Tiling().set("tile_k", k).set("split_k", 1) : Tiling(),
          // The commands of sparse weights carry their sizes, but not the indices of the nonzeros.
          .is_verifiable = is_dense,
          .windowed_values = task.window ? real(task.batch) * task.window->windowed_values() : 0};
}

std::string signature_of(const MatmulTask& task) {
  return fmt::format("matmul batch={} m={} n={} k={}{}{}{}{}{}", task.batch, task.shape.m,
                     task.shape.n, task.shape.k, task.epilogue ? " then " : "",
                     task.epilogue ? info(*task.epilogue).name : "",
                     task.window ? ' ' + task.window->text() : "",
                     task.sparsity.is_dense() ? "" : " sparsity=" + task.sparsity.text(),
                     task.groups.empty() ? "" : fmt::format(" rows={}", task.rows()));
}

MatmulTask grouped_matmul(const RowGroups& groups, Count n, Count k) {
  return {.shape = {groups.runs.front().rows, n, k},
          .batch = groups.count(),
          .groups = groups.runs.size() > 1 ? groups : RowGroups()};
}

void check_sparsity(const Sparsity& sparsity, Dtype dtype) {
  if (!sparsity.is_dense() && info(dtype).has_integer_dot && !is_multiplied(dtype))
    throw ValueError(
        fmt::format("sparsity: sparse weights cannot have the block format {}", info(dtype).name));
}

std::vector<TensorRef> add_matmul(const MatmulTask& task, OpBuilder& builder,
                                  const std::optional<TensorRef>& input) {
  check_row_length(builder.precision().weights, "k", task.shape.k);
  check_sparsity(task.sparsity, builder.precision().weights);
  return input ? builder.add(task, {{0, *input}}) : builder.add(task);
}

}  // namespace xsim
