#include "sim/ops/convert/convert.hpp"

#include <fmt/format.h>

#include "sim/compile/lowering/copy_kernel.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {

std::vector<TaskOperand> operands_of(const ConversionTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  return {{"source", {task.rows, task.cols}, task.from},
          {"output", {task.rows, task.cols}, precision.matmul_input(), write}};
}

Work work_of(const ConversionTask& task, const Precision& precision, Count /*step*/) {
  return {0, 0, tile_bytes(task.from, task.rows, task.cols),
          tile_bytes(precision.matmul_input(), task.rows, task.cols)};
}

std::string signature_of(const ConversionTask& task) {
  return fmt::format("convert m={} n={} from={}{}", task.rows, task.cols, info(task.from).name,
                     task.row_step > 0 ? " by rows" : "");
}

Mapping map_task(const ConversionTask& task, const TaskContext& context) {
  return map_conversion(task, context.op->precision.matmul_input(), context);
}

Mapping map_conversion(const ConversionTask& task, Dtype to, const TaskContext& context) {
  const Dtype from = task.from;
  const bool by_rows = task.row_step > 0 && context.backend->has_tile_library();
  // Rows run on as one, unless each ends in a short block.
  const bool keeps_rows =
      by_rows || task.cols % info(from).block_values != 0 || task.cols % info(to).block_values != 0;
  const Count cols = keeps_rows ? task.cols : task.rows * task.cols;
  CopyKernel copy("quantise", {1, keeps_rows ? task.rows : 1, cols}, from, to, context,
                  by_rows ? task.row_step : 0);
  const Expr input = copy.kernel().tensor("input", context.tensors[0]);
  const Expr output = copy.kernel().tensor("output", context.tensors[1]);
  return copy.write([&](const StreamTile& tile) { return tile.in(input, from, cols); },
                    [&](const StreamTile& tile) { return tile.in(output, to, cols); });
}

void compute_reference(const ConversionTask& task, const ReferenceContext& run) {
  for (Count row = 0; row < task.rows; ++row)
    run.tensor(1, run.op->precision.matmul_input(), task.cols)
        .set(row, run.tensor(0, task.from, task.cols).get(row));
}

}  // namespace xsim
