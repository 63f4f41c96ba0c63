#pragma once

#include "sim/base/result.hpp"
#include "sim/ir/graph/layer_loop.hpp"
#include "sim/ir/graph/op.hpp"

namespace xsim {

/// Ops that run in a row, in each of `layers`.
struct Stage {
  std::vector<Op> ops;
  Count layers = 1;
  PipelinePlace place = PipelinePlace::spread;
  /// For a list of `ops`: the stages that must end before this one starts.
  std::vector<std::size_t> after{};
};

/// Stages that run `steps` times in a row: a prefill, or all of the decoding.
struct Phase {
  std::vector<Stage> stages;
  Count steps = 1;
  std::string name{};
  /// Where a model's layers differ: the order in which their stages alternate.
  std::vector<LayerLoop> interleaving{};

  /// All of one step in its real order. Other stages run all their layers in a row.
  [[nodiscard]] std::vector<LayerLoop> schedule() const;
};

/// A workload is what one chip runs for one micro-batch. The other chips do the same.
struct Parallelism {
  Count tensor = 1;
  Count pipeline = 1;
  Count micro_batches = 1;
  /// The share of the layers on the pipeline stage with the most layers.
  double fullest_stage = 1;
  Count data = 1;
  /// The model's layers, which the stages divide.
  Count layers = 1;

  [[nodiscard]] Count stage_chips() const { return tensor * data; }
  [[nodiscard]] Count chips() const { return stage_chips() * pipeline; }
  [[nodiscard]] Count copies() const { return stage_chips() * micro_batches; }
};

struct LlmFacts : LlmSizes {
  Count batch = 1;
  Count output_tokens = 1;
  /// The dtypes of the layers.
  Precision precision{};
  /// The dtype of the embedding's and the output head's weights.
  Dtype head_dtype = Dtype::bf16;
  /// The zeros that sparse weights do not store. Their storages keep room for them.
  Count pruned_bytes = 0;
  /// Each step ends in the sampling of tokens.
  bool generates = false;

  /// What the whole batch keeps between steps.
  [[nodiscard]] Count sequence_bytes() const {
    return checked_add(kv_bytes, product(state_bytes_per_sequence, batch));
  }
};

/// The user's `place`: for each kind of tensor, the name of a memory or a scratchpad.
struct Places {
  std::optional<Node> weights{};
  std::optional<Node> kv{};
  std::optional<Node> activations{};
  /// The kinds of which each die keeps a copy, and where the user said so.
  std::vector<Content> replicated{};
  std::optional<Location> replicate_key{};
};

/// Ops and the storages of their tensors. TensorGraph gives the flow of data between them.
struct Workload {
  std::string name;
  /// The file that errors name.
  std::string source;
  /// For an LLM: the prefill, then the decoding if there is any.
  std::vector<Phase> phases;
  StorageList storages{};
  /// The total size of the storages, once they are laid out.
  Count memory_bytes = 0;
  std::optional<LlmFacts> llm{};
  /// The `expect:` of the whole workload, as written.
  std::optional<Node> expect{};
  Parallelism parallelism{};
  /// Ops run on streams: those that do not wait for each other at once, and weights are prefetched.
  bool overlaps = false;
  /// Where the user set `overlap`. Without it, an ONNX graph's branches overlap on machines that
  /// compile one, and nothing is prefetched.
  std::optional<Location> overlap_key{};
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};
  Places places{};
  bool is_placed = false;
  /// What the further copies on other dies take.
  Count replica_bytes = 0;
};

/// What the fullest chip must hold.
inline Count memory_per_chip(const Workload& workload) {
  return workload.replica_bytes +
         (workload.llm ? workload.llm->memory_bytes_per_chip : workload.memory_bytes);
}

/// Calls `visit(op)` for each op, in the order of the report.
template <class AnyWorkload, class Visit>
void for_each_op(AnyWorkload& workload, Visit visit) {
  for (auto& phase : workload.phases) {
    for (auto& stage : phase.stages) {
      for (auto& op : stage.ops) visit(op);
    }
  }
}

/// Calls `visit(op, task)` for each task.
template <class AnyWorkload, class Visit>
void for_each_task(AnyWorkload& workload, Visit visit) {
  for_each_op(workload, [&](auto& op) {
    for (auto& task : op.tasks) visit(op, task);
  });
}

}  // namespace xsim
