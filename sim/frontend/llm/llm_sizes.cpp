#include "sim/frontend/llm/llm_sizes.hpp"

namespace xsim {
namespace {

Count expert_bytes_in(const Phase& phase, const StorageList& storages) {
  Count bytes = 0;
  for (const Stage& stage : phase.stages) {
    for (const Op& op : stage.ops) {
      for (const WeightMatrix& matrix : weights_of(op)) {
        if (storages.of(matrix.tensor).content == Content::experts)
          bytes = checked_add(bytes, product(matrix.bytes, stage.layers));
      }
    }
  }
  return bytes;
}

}  // namespace

void count_bytes(const Workload& workload, Count layers, LlmFacts& facts) {
  const Parallelism& split = workload.parallelism;
  // By PipelinePlace.
  std::array<Count, 4> weights{};
  Count activations = 0;
  Count cache = 0;
  Count cache_per_sequence = 0;
  for (const Storage& storage : workload.storages.all()) {
    if (storage.content == Content::activations) {
      activations += storage.total_bytes();
    } else if (storage.content == Content::kv_cache) {
      cache += storage.total_bytes();
      if (storage.is_state) continue;
      cache_per_sequence += storage.bytes() / storage.shape.front().whole() * storage.layers;
    } else {
      weights.at(static_cast<std::size_t>(storage.place)) += storage.total_bytes();
    }
  }
  weights.front() -= facts.pruned_bytes / split.tensor;
  const auto [in_layers, first, last, between] = weights;
  facts.kv_bytes = product(cache_per_sequence, facts.batch, split.tensor);
  facts.expert_bytes_per_step =
      product(expert_bytes_in(workload.phases.back(), workload.storages), split.copies());
  facts.weight_bytes = product(in_layers + first + last, split.stage_chips());
  facts.activation_bytes = product(activations, split.chips());
  facts.memory_bytes_per_chip = scaled(checked_add(in_layers, product(cache, split.micro_batches)),
                                       ceil_div(layers, split.pipeline), layers) +
                                (split.pipeline > 1 ? std::max(first, last) : first + last) +
                                activations;
}

}  // namespace xsim
