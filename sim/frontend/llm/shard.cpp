#include "sim/frontend/llm/shard.hpp"

#include <fmt/format.h>

#include "sim/frontend/precision.hpp"

namespace xsim {

Shard::Shard(const Model& whole, const LlmRequest& asked, const Precision& formats, Location place)
    : model(whole),
      request(asked),
      precision(formats),
      where(std::move(place)),
      batch(ceil_div(asked.batch, asked.micro_batches)),
      heads(whole.heads / asked.tensor_parallel),
      kv_heads(std::max<Count>(1, whole.kv_heads / asked.tensor_parallel)) {
  const Count chips = request.tensor_parallel;
  if (model.heads % chips != 0)
    throw ValueError(
        fmt::format("tensor_parallel, {}, must divide the model's {} heads", chips, model.heads));
  if (!model.is_latent() && model.kv_heads % chips != 0 && chips % model.kv_heads != 0)
    throw ValueError(fmt::format(
        "tensor_parallel, {}, must divide the model's {} KV heads, or be a multiple of them", chips,
        model.kv_heads));
  check_row_length(precision.weights, "hidden_size", model.hidden);
  residual = rows_of(model.hidden);
  normed = rows_of(model.hidden);
  projected = rows_of(model.hidden);
}

Tensor Shard::allocate(Use use, Count size, Count layers) {
  const Count before = memory_.used();
  const Tensor tensor = memory_.allocate(size, layers);
  held_.at(use) += memory_.used() - before;
  return tensor;
}

Linear Shard::linear(Use use, const Precision& formats, Count n, Count k, Count layers,
                     bool has_bias) {
  Linear result{
      n, k, formats.weights, allocate(use, tile_bytes(formats.weights, n, k), layers), {}};
  if (has_bias) result.bias = allocate(use, row_bytes(formats.activations, n), layers);
  return result;
}

Count Shard::share_of(Count width) const {
  const Count chips = request.tensor_parallel;
  return chips == 1 ? width
                    : round_up(ceil_div(width, chips), info(precision.weights).block_values);
}

Op& LayerWriter::add(const std::string& name, std::string kind, Task task) {
  for (Tensor& tensor : task.tensors) {
    tensor.base += first_layer_ * tensor.per_layer;
    if (tensor.choices > 1) tensor.seed += first_layer_;
  }
  return ops.emplace_back(
      Op{prefix_ + name, std::move(kind), precision, {std::move(task)}, 0, shard.where});
}

void LayerWriter::project(const std::string& name, const Linear& linear, const Tensor& input,
                          const Tensor& output, std::optional<VectorFunction> epilogue) {
  if (!epilogue && linear.bias) epilogue = VectorFunction::bias;
  Task task{MatmulTask{{rows, linear.n, linear.k}, 1, epilogue}, {input, linear.weights, output}};
  if (epilogue == VectorFunction::bias) task.tensors.push_back(*linear.bias);
  if (epilogue == VectorFunction::add) task.tensors.push_back(output);
  add(name, "matmul", std::move(task)).precision.weights = linear.dtype;
}

void LayerWriter::norm(const std::string& name, const Tensor& gain, const Tensor& input,
                       const Tensor& output) {
  const Count hidden = shard.model.hidden;
  const bool is_rms = shard.model.norm == Model::Norm::rms;
  add(name, is_rms ? "norm" : "layer_norm",
      {RowTask{is_rms ? VectorFunction::rms_norm : VectorFunction::layer_norm, rows, hidden, hidden,
               hidden},
       {output, input, gain}});
}

void LayerWriter::add_to_residual(const std::string& name, const Tensor& addend) {
  const Count hidden = shard.model.hidden;
  add(name, "elementwise",
      {RowTask{VectorFunction::add, rows, hidden, hidden, hidden},
       {shard.residual, shard.residual, addend}});
}

void LayerWriter::exchange(const std::string& name, const CollectiveTask& task,
                           const Tensor& values) {
  if (task.chips > 1) add(name, task.name(), {task, {values, values}});
}

void LayerWriter::finish(const std::string& name, const std::string& block, const Linear& linear,
                         const Tensor& input, const Tensor& gain) {
  const bool is_sum_next = shard.request.tensor_parallel == 1 && !shard.model.norms_outputs;
  if (shard.request.fusion != Fusion::none && is_sum_next)
    return project(name, linear, input, shard.residual, VectorFunction::add);
  project(name, linear, input, shard.projected);
  finish(block, gain);
}

void LayerWriter::finish(const std::string& block, const Tensor& gain) {
  exchange(block + "_all_reduce",
           {CollectiveTask::Kind::all_reduce, product(rows, shard.model.hidden),
            shard.request.tensor_parallel},
           shard.projected);
  if (shard.model.norms_outputs)
    norm(block + "_output_norm", gain, shard.projected, shard.projected);
  add_to_residual(block + "_add", shard.projected);
}

}  // namespace xsim
