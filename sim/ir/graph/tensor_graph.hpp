#pragma once

#include <memory>

#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// One value in a storage, from the task that writes it to the last that reads it.
struct Tensor {
  std::size_t storage = 0;
  /// The shape that its producer writes, or else that its first consumer reads.
  std::vector<Count> shape;
  Dtype dtype = Dtype::bf16;
  Count bytes = 0;
  /// Null if it is there before the step starts, as weights are.
  const Op* producer = nullptr;
  /// In execution order; an op appears once for each operand that reads the tensor.
  std::vector<const Op*> consumers;
  /// Its lifetime: the numbers of the first and the last task during which it must be kept. Tasks
  /// count in the order of the schedule, with each loop's body once.
  std::size_t first_task = 0;
  std::size_t last_task = 0;
};

/// The flow of data in one step of a phase, with its layers in their real order. It refers to the
/// phase's ops, so a pass that changes those builds it anew.
class TensorGraph {
 public:
  TensorGraph(const Phase& phase, const StorageList& storages);
  TensorGraph(const TensorGraph&) = delete;
  TensorGraph& operator=(const TensorGraph&) = delete;
  ~TensorGraph();

  /// What an op reads and writes, wherever the schedule runs it.
  [[nodiscard]] std::vector<Tensor> inputs_of(const Op& op) const;
  [[nodiscard]] std::vector<Tensor> results_of(const Op& op) const;

 private:
  class Flow;
  std::unique_ptr<Flow> flow_;
};

}  // namespace xsim
