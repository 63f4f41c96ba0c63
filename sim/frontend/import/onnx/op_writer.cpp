#include "sim/frontend/import/onnx/op_writer.hpp"

#include <fmt/format.h>

#include "sim/compile/internal_traffic.hpp"
#include "sim/compile/layout.hpp"

namespace xsim::onnx_import {

OpWriter::OpWriter(const Graph& graph, const PrecisionChoice& choice, Location where)
    : readers(graph),
      graph_(graph),
      choice_(choice),
      chosen_(choice.resolve()),
      where_(std::move(where)) {
  workload_.phases.emplace_back();
}

Dtype OpWriter::dtype(const Tensor& tensor) const {
  const Element type = tensor.root()->type;
  return choice_.base && is_numeric(type) ? chosen_.activations : dtype_of(type);
}

Dtype OpWriter::weight_dtype(const Tensor& tensor) const {
  // What the graph computes, such as attention's keys, is no weight.
  if (producers_.contains(tensor.root())) return dtype(tensor);
  return choice_.base || choice_.weights ? chosen_.weights : tensor.stored.value_or(dtype(tensor));
}

Dtype OpWriter::kv_dtype(const Tensor& tensor) const { return choice_.kv.value_or(dtype(tensor)); }

void OpWriter::start(const FusedNodes& kernel) {
  kernel_ = &kernel;
  after_.clear();
  for (const GraphNode& node : kernel.nodes) {
    for (const Tensor* input : node.inputs) {
      if (input != nullptr && producers_.contains(input->root()))
        after_.insert(producers_.at(input->root()));
    }
  }
}

Op& OpWriter::open(std::string kind, Dtype activations, const std::string& suffix, Count repeat) {
  const std::size_t stage = stages().size();
  const Origin& origin = kernel_->nodes.front().origin;
  std::string name = origin.name.empty() ? "" : origin.name + suffix;
  for (std::size_t number = stage + 1; name.empty() || !names_.insert(name).second; ++number)
    name = fmt::format("{}{}_{}", origin.name.empty() ? origin.type : origin.name, suffix, number);
  stages().push_back(
      {{Op{name, std::move(kind), {activations, activations, activations}, {}, 0, where_}},
       repeat,
       PipelinePlace::spread,
       {after_.begin(), after_.end()}});
  after_.insert(stage);
  for (const GraphNode& node : kernel_->nodes) {
    for (const Tensor* output : node.outputs) {
      if (output != nullptr) producers_[output->root()] = stage;
    }
  }
  return stages().back().ops.front();
}

void OpWriter::add(const TaskShape& shape, const Tensors& tensors) {
  Op& op = stages().back().ops.front();
  Task task{shape, {}};
  for (const TaskOperand& operand : shape.operands(op.precision)) {
    const std::size_t index = task.tensors.size();
    const Tensor* tensor = index < tensors.size() ? tensors[index] : nullptr;
    task.tensors.push_back(
        bind(tensor != nullptr ? *tensor : *temporary(1, Element::fp32), operand));
  }
  op.tasks.push_back(std::move(task));
}

const Tensor* OpWriter::temporary(Count values, Element type) {
  return &temporaries_.emplace_back(Tensor{{values}, type});
}

/// Kernels see a tensor in shapes of their own, so its storage is as large as the largest needs.
TensorRef OpWriter::bind(const Tensor& tensor, const TaskOperand& operand) {
  const auto [known, is_new] =
      storages_.try_emplace(tensor.root(), workload_.storages.all().size());
  if (is_new) {
    const bool is_given =
        operand.content == Content::weights && !producers_.contains(tensor.root());
    workload_.storages.add({stages().back().ops.front().name + '.' + std::string(operand.name),
                            {operand.shape.begin(), operand.shape.end()},
                            operand.dtype,
                            tensor.is_constant || is_given ? Content::weights
                            : tensor.is_cache              ? Content::kv_cache
                                                           : Content::activations});
  }
  Storage& storage = workload_.storages.all()[known->second];
  const Count offset =
      row_bytes(operand.dtype, round_up(tensor.offset, info(operand.dtype).block_values));
  if (const Count end = checked_add(offset, operand.bytes()); end > storage.bytes()) {
    const DtypeInfo& format = info(storage.dtype);
    storage.shape = {product(ceil_div(end, format.block_bytes), format.block_values)};
  }
  return {known->second, offset};
}

Workload OpWriter::finish() && {
  for (const Tensor* output : graph_.outputs) {
    if (const auto found = storages_.find(output->root()); found != storages_.end())
      workload_.storages.all()[found->second].is_output = true;
  }
  TensorGraph flow(workload_);
  find_internal_traffic(flow);
  lay_out_tensors(workload_);
  if (workload_.memory_bytes > address_limit / 2) throw_too_large();
  return std::move(workload_);
}

}  // namespace xsim::onnx_import
