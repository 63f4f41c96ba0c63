#include "sim/ops/matmul/result_tile.hpp"

namespace xsim {
namespace {

bool is_rewritten(const MatmulTask& task, const ResultTile::Form& form, Dtype activations) {
  return task.epilogue ||
         (!form.is_partial && form.sums != task.output_dtype.value_or(activations));
}

}  // namespace

ResultTile::ResultTile(KernelBuilder& kernel, const MatmulTask& task, const Form& form,
                       const TaskContext& context)
    : kernel_(&kernel),
      task_(task),
      dtype_(form.is_partial ? Dtype::fp32
                             : task.output_dtype.value_or(context.op->precision.activations)),
      is_rewritten_(is_rewritten(task, form, dtype_)),
      output_(kernel.tensor("output", form.is_partial ? context.workspace : context.tensors[2])) {
  if (is_rewritten_)
    out_ = kernel.buffer("Out", dtype_, form.rows, task.outputs(form.cols), form.slots,
                         form.in_registers);
  if (task.addend_rows(1) == 0) return;
  extra_ = kernel.tensor("addend", context.tensors[3]);
  addend_ =
      kernel.buffer("Addend", dtype_, task.addend_rows(form.rows), form.cols, 1, form.in_registers);
}

void ResultTile::add_room(Footprint& room, const MatmulTask& task, const Form& form,
                          Dtype activations) {
  const Dtype dtype = task.output_dtype.value_or(activations);
  room.add(dtype, form.rows, task.outputs(form.cols),
           is_rewritten(task, form, activations) ? form.slots : 0);
  room.add(dtype, task.addend_rows(form.rows), form.cols, 1);
}

double ResultTile::cycles(const Target& target, const MatmulTask& task, const Form& form) {
  return real(target
                  .vector(task.epilogue.value_or(VectorFunction::convert), form.rows,
                          std::max<Count>(1, task.outputs(form.cols)))
                  .latency);
}

void ResultTile::store(const Operand& sums, StreamTile tile) {
  std::vector<Operand> operands{out_, sums};
  if (task_.epilogue == VectorFunction::swiglu) {
    tile.col = tile.col / 2;
    tile.cols = tile.cols / 2;
    operands.push_back(sums);
  } else if (task_.addend_rows(1) > 0) {
    const StreamTile one_row{0, task_.has_group_biases ? tile.plane : 0, tile.col, 1, tile.cols};
    kernel_->load(addend_, (task_.epilogue == VectorFunction::bias ? one_row : tile)
                               .in(extra_, dtype_, task_.shape.n));
    operands.push_back(addend_);
  }
  if (is_rewritten_)
    kernel_->vector(task_.epilogue.value_or(VectorFunction::convert), operands, tile.rows,
                    tile.cols);
  kernel_->store(is_rewritten_ ? out_ : sums,
                 tile.in(output_, dtype_, task_.outputs(task_.shape.n)));
}

}  // namespace xsim
