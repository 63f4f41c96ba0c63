#include "sim/ops/embedding/embedding.hpp"

#include <fmt/format.h>

#include "sim/compile/lowering/copy_kernel.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

OpKind embedding_kind() {
  return make_kind(
      "embedding", "Gathers seeded random rows of a table.",
      Schema<EmbeddingTask>()
          .required("m", &EmbeddingTask::tokens, dimension(), "Tokens.")
          .required("vocabulary", &EmbeddingTask::vocabulary, dimension(), "Rows of the table.")
          .required("hidden", &EmbeddingTask::hidden, dimension(), "Values in a row."),
      [](EmbeddingTask task, OpBuilder& builder) {
        check_row_length(builder.precision().weights, "hidden", task.hidden);
        builder.add(task);
      });
}

const RegisteredOp embedding_op{embedding_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const EmbeddingTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  return {{"table",
           {task.vocabulary, task.hidden},
           task.table_dtype(precision),
           gather,
           task.of_activations ? Content::activations : Content::weights},
          {"output", {task.tokens, task.hidden}, precision.matmul_input(), write}};
}

Work work_of(const EmbeddingTask& task, const Precision& precision, Count /*step*/) {
  return {
      0, 0,
      tile_bytes(task.table_dtype(precision), std::min(task.tokens, task.vocabulary), task.hidden),
      tile_bytes(precision.matmul_input(), task.tokens, task.hidden)};
}

TaskTraits traits_of(const EmbeddingTask& task, const Precision& /*precision*/) {
  return {.tokens = task.tokens, .is_gather = true};
}

std::string signature_of(const EmbeddingTask& task) {
  return fmt::format("embedding m={} hidden={}", task.tokens, task.hidden);
}

Mapping map_task(const EmbeddingTask& task, const TaskContext& context) {
  const Precision& precision = context.op->precision;
  CopyKernel copy("embedding", {1, task.tokens, task.hidden}, task.table_dtype(precision),
                  precision.matmul_input(), context);
  const Expr table = copy.kernel().tensor("table", context.tensors[0]);
  const Expr output = copy.kernel().tensor("output", context.tensors[1]);
  // The rows that are read affect only addresses, so the seed is passed as an address, not as a
  // size.
  const Expr seed = copy.kernel().tensor("seed", context.step * task.tokens);
  return copy.write(
      [&](const StreamTile& tile) {
        return Region{table + value_offset(task.table_dtype(precision), tile.col), tile.rows,
                      tile.cols, row_bytes(task.table_dtype(precision), task.hidden),
                      random(seed + tile.row + KernelBuilder::row(), task.vocabulary)};
      },
      [&](const StreamTile& tile) {
        return tile.in(output, precision.matmul_input(), task.hidden);
      });
}

void compute_reference(const EmbeddingTask& task, const ReferenceContext& run) {
  for (Count token = 0; token < task.tokens; ++token) {
    const auto word =
        static_cast<Count>(scramble(run.step * task.tokens + token) % task.vocabulary);
    run.tensor(1, run.op->precision.matmul_input(), task.hidden)
        .set(token, run.tensor(0, task.table_dtype(run.op->precision), task.hidden).get(word));
  }
}

}  // namespace xsim
