#include "sim/runtime/step_reuse.hpp"

#include <algorithm>

#include "components/cache/cache_config.hpp"
#include "sim/ops/embedding/embedding.hpp"
#include "sim/ops/layer/layer.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/runtime/eviction.hpp"

namespace xsim {
namespace {

/// As `weights_of`, without the zeros of sparse weights.
std::vector<WeightMatrix> min_weights_of(const Op& op) {
  std::vector<WeightMatrix> matrices = weights_of(op);
  if (const auto* matmul = op.tasks.front().shape.as<MatmulTask>())
    matrices.front().bytes =
        std::min(matrices.front().bytes, matmul->weight_bytes(op.precision.weights));
  return matrices;
}

/// Whether the other weights of a step push out all that a run of `op` has read. The order within
/// a kernel is not known, so its own weights do not count.
bool is_evicted_by_step(const Eviction& eviction, const Phase& phase, const Op& op) {
  double lines = 0;
  for (const Stage& stage : phase.stages) {
    for (const Op& each : stage.ops) {
      for (const WeightMatrix& matrix : min_weights_of(each)) {
        const double all = eviction.min_lines(matrix, stage.layers);
        lines += &each == &op ? std::max(0.0, all - eviction.max_lines(matrix)) : all;
      }
    }
  }
  return eviction.is_certain_after(lines);
}

double max_prefetched(const Machine& machine) {
  double bytes = 0;
  for (const Component* cache : machine.caches()) {
    const auto* config = std::any_cast<CacheConfig>(&cache->config);
    if (config != nullptr && config->prefetcher != PrefetchKind::none)
      bytes += real(cache->can.access_bytes) * real(config->prefetch_degree);
  }
  return bytes;
}

double max_overfetch(const Machine& machine) {
  double bytes = max_prefetched(machine);
  for (const Component* cache : machine.caches()) bytes += 2 * real(cache->can.access_bytes);
  return bytes;
}

/// The attention of a task, if its keys stay from step to step. A prefill may use a buffer that
/// all layers share.
const AttentionTask* attention_on_kv_cache(const Task& task) {
  if (const auto* layer = task.shape.as<LayerTask>()) return &layer->attention;
  const auto* attention = task.shape.as<AttentionTask>();
  // A prefill has just written the keys of cross-attention, and those that sparse attention picks.
  if (attention == nullptr || !attention->causal || attention->picked_from > 0) return nullptr;
  return attention->q_len == 1 || task.tensors[1].per_layer > 0 ? attention : nullptr;
}

}  // namespace

StepReuse::StepReuse(const Machine& machine, const Workload& workload, const Phase& phase,
                     const Stage& stage, const Op& op, const Op& as_run)
    : op_(&op), overfetch_bytes_(max_overfetch(machine)) {
  const Task& embedding = phase.stages.front().ops.front().tasks.front();
  const auto* rows = embedding.shape.as<EmbeddingTask>();
  for (const WeightMatrix& matrix : min_weights_of(as_run)) {
    // A prefetcher may have fetched the start of the matrix while reading the tensor before it.
    weight_bytes_ += real(matrix.bytes) - max_prefetched(machine);
    // The embedding gathers some rows of a tied head.
    if (rows != nullptr && matrix.tensor.base == embedding.tensors.front().base)
      weight_bytes_ -= real(rows->tokens) *
                       (real(row_bytes(op.precision.weights, rows->hidden)) + overfetch_bytes_);
  }
  const Phase& prefill = workload.phases.front();
  // The prefill counts as an earlier step if it takes the layers in the same order.
  const bool has_same_order = prefill.stages.size() == phase.stages.size();
  for (const Component* cache : machine.caches()) {
    // Whatever its policy, a cache starts a step with no more than it can hold.
    const double at_most = bytes_held_by(*cache) / real(stage.layers);
    kept_later_.push_back(is_evicted_by_step(Eviction(machine, *cache), phase, op) ? 0 : at_most);
    if (&phase != &prefill) kept_at_first_.push_back(has_same_order ? kept_later_.back() : at_most);
  }
}

Residency StepReuse::at(Count step) const {
  double old_bytes = std::max(0.0, weight_bytes_);
  for (const Task& task : op_->tasks) {
    const AttentionTask* attention = attention_on_kv_cache(task);
    if (attention == nullptr) continue;
    // The new tokens have just been written, into each head's keys and values.
    const Count past = attention->keys_at(step) - attention->q_len;
    const double appends = 2 * real(attention->batch) * real(attention->kv_heads);
    old_bytes += std::max(
        0.0, real(attention->cache_bytes(op_->precision.kv, past)) - appends * overfetch_bytes_);
  }
  return {old_bytes, step == 0 ? kept_at_first_ : kept_later_};
}

}  // namespace xsim
