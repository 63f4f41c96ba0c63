#include "sim/frontend/llm/layer_writer.hpp"

#include "sim/ops/convert/convert.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {

Task matmul_task(const MatmulTask& task, const Size& n, const Size& k,
                 std::vector<TensorRef> tensors) {
  return Task{task, std::move(tensors)}
      .with<MatmulTask>([](MatmulTask& of) -> Count& { return of.shape.n; }, n)
      .with<MatmulTask>([](MatmulTask& of) -> Count& { return of.shape.k; }, k);
}

Task row_task(VectorFunction function, const Size& rows, const Size& cols, const Size& input_pitch,
              const Size& output_pitch, std::vector<TensorRef> tensors) {
  return Task{RowTask{function}, std::move(tensors)}
      .with(&RowTask::rows, rows)
      .with(&RowTask::cols, cols)
      .with(&RowTask::input_pitch, input_pitch)
      .with(&RowTask::output_pitch, output_pitch);
}

BlockNorms::BlockNorms(ModelTensors& tensors, const std::string& block, const LayerSet& layers,
                       bool has_own_input)
    : name(block) {
  if (tensors.model.norms_inputs && has_own_input)
    input = tensors.norm_gains(block + "_gain", layers);
  if (tensors.model.norms_outputs) output = tensors.norm_gains(block + "_output_gain", layers);
}

Op& LayerWriter::add(const std::string& name, std::string kind, Task task) {
  for (TensorRef& tensor : task.tensors) tensor.first_layer = first_layer_;
  Op& op = ops.emplace_back(
      Op{prefix_ + name, std::move(kind), precision, {std::move(task)}, 0, tensors.where});
  op.precision.block_input.reset();
  op.is_per_sequence = is_per_sequence;
  return op;
}

void LayerWriter::project(const std::string& name, const Linear& linear, const TensorRef& input,
                          const TensorRef& output, std::optional<VectorFunction> epilogue) {
  // The results of several parts lie one after another.
  for (TensorRef into = output; const Linear::Part& part : linear.parts) {
    multiply(name, linear, part, {.shape = {rows}, .epilogue = epilogue}, input, into);
    into = into.plus(tensors.bytes(part.n * rows));
  }
}

Op& LayerWriter::multiply(const std::string& name, const Linear& linear, const Linear::Part& part,
                          MatmulTask task, const TensorRef& input, const TensorRef& output,
                          bool is_converted) {
  if (!task.epilogue && part.bias) task.epilogue = VectorFunction::bias;
  task.sparsity = part.format.sparsity;
  if (part.input && !is_converted) {
    add(name + part.suffix + "_quantise", "elementwise",
        Task{ConversionTask{task.rows(), 1, precision.activations}, {input, *part.input}}.with(
            &ConversionTask::cols, linear.k))
        .precision.block_input = part.format.input;
  }
  Task matmul =
      matmul_task(task, part.n, linear.k, {part.input.value_or(input), part.weights, output});
  if (task.epilogue == VectorFunction::bias) matmul.tensors.push_back(part.bias.value());
  if (task.epilogue == VectorFunction::add) matmul.tensors.push_back(output);
  Op& op = add(name + part.suffix, "matmul", std::move(matmul));
  op.precision.weights = part.format.weights;
  op.precision.block_input = part.format.input;
  return op;
}

void LayerWriter::norm(const std::string& name, const TensorRef& gain, const TensorRef& input,
                       const TensorRef& output) {
  const bool is_rms = tensors.model.norm == Model::Norm::rms;
  const VectorFunction function = is_rms ? VectorFunction::rms_norm : VectorFunction::layer_norm;
  add(name, is_rms ? "norm" : "layer_norm",
      {dense_rows(function, rows, tensors.model.hidden), {output, input, gain}});
}

void LayerWriter::add_to_residual(const std::string& name, const TensorRef& addend) {
  add(name, "elementwise",
      {dense_rows(VectorFunction::add, rows, tensors.model.hidden),
       {tensors.residual, tensors.residual, addend}});
}

void LayerWriter::needs_exchange(const std::string& name, Exchange::Of of) {
  ops.back().exchange = {prefix_ + name, of, precision};
}

TensorRef LayerWriter::start(const BlockNorms& block) {
  if (block.input) norm(block.name + "_norm", *block.input, tensors.residual, tensors.normed);
  return tensors.model.norms_inputs ? tensors.normed : tensors.residual;
}

void LayerWriter::finish(const BlockNorms& block) {
  needs_exchange(block.name + "_all_reduce", Exchange::Of::partial_sums);
  if (block.output)
    norm(block.name + "_output_norm", *block.output, tensors.projected, tensors.projected);
  add_to_residual(block.name + "_add", tensors.projected);
}

}  // namespace xsim
