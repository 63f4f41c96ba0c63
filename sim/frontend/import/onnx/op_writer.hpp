#pragma once

#include <set>

#include "sim/frontend/import/onnx/fusion.hpp"
#include "sim/frontend/precision.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim::onnx_import {

/// Appends ops to a workload, and gives the graph's tensors their storages and dtypes.
class OpWriter {
 public:
  /// The user's `choice` of dtypes replaces the graph's. Throws ValueError if they cannot go
  /// together.
  OpWriter(const Graph& graph, const PrecisionChoice& choice, Location where);

  [[nodiscard]] Dtype dtype(const Tensor& tensor) const;
  /// The dtype of a product's second operand, or of a table.
  [[nodiscard]] Dtype weight_dtype(const Tensor& tensor) const;
  [[nodiscard]] Dtype kv_dtype(const Tensor& tensor) const;
  /// The block format that the user asks matmuls to take their input in.
  [[nodiscard]] std::optional<Dtype> block_input() const { return chosen_.block_input; }

  /// The ops that follow stand for these nodes. They wait for the nodes' inputs, and for each
  /// other.
  void start(const FusedNodes& kernel);
  /// Opens an op, with the name of the nodes and then `suffix`.
  Op& open(std::string kind, Dtype activations, const std::string& suffix = "", Count repeat = 1);
  /// Adds a task to the open op. An operand without a tensor gets a storage of its own.
  void add(const TaskShape& shape, const Tensors& tensors);
  /// A tensor that passes between the ops or tasks of a node.
  const Tensor* temporary(Count values, Element type);

  [[nodiscard]] Workload finish() &&;

  const Readers readers;
  /// The nodes whose kernels have larger operands than they do.
  Tally inflated;

 private:
  TensorRef bind(const Tensor& tensor, const TaskOperand& operand);
  [[nodiscard]] std::vector<Stage>& stages() { return workload_.phases.front().stages; }

  const Graph& graph_;
  PrecisionChoice choice_;
  Precision chosen_;
  Location where_;
  Workload workload_;
  const FusedNodes* kernel_ = nullptr;
  std::set<std::size_t> after_;
  /// By tensor that is no view: its storage, and the stage that ends its node.
  std::map<const Tensor*, std::size_t> storages_, producers_;
  std::deque<Tensor> temporaries_;
  std::set<std::string> names_;
};

}  // namespace xsim::onnx_import
