#include "sim/serving/costs/whole_step.hpp"

#include "sim/compile/layout.hpp"
#include "sim/ops/attention/attention.hpp"

namespace xsim::serving {
namespace {

/// `like` has the heads. `reach` is the layer's window, or 0.
AttentionTask ragged_task(AttentionTask like, std::vector<Chunk> sequences, Count reach) {
  std::ranges::stable_sort(sequences, std::greater(), [](const Chunk& chunk) {
    return chunk.tokens * (2 * chunk.cached + chunk.tokens);
  });
  like.batch = std::ssize(sequences);
  like.q_len = like.kv_len = 1;
  std::vector<Count> keys;
  for (const auto& [tokens, cached] : sequences) {
    keys.push_back(tokens + (reach > 0 ? std::min(cached, reach - 1) : cached));
    like.q_len = std::max(like.q_len, tokens);
    like.kv_len = std::max(like.kv_len, keys.back());
    like.q_lens.runs.push_back({1, tokens});
    like.kv_lens.runs.push_back({1, keys.back()});
  }
  if (like.q_len == 1) like.kv_lens = RowGroups::of(keys);
  if (like.q_len == 1 || like.batch == 1) like.q_lens = {};
  if (like.batch == 1) like.kv_lens = {};
  like.kv_capacity = like.kv_len;
  like.window = like.kv_len > reach ? reach : 0;
  return like;
}

void make_ragged(Op& op, Count layers, const StepShape& shape, const Model& model,
                 StorageList& storages) {
  const Task first = std::exchange(op.tasks, {}).front();
  const Count reach = storages.of(first.tensors[1]).wraps ? model.local_reach() : 0;
  std::vector<Chunk> decodes;
  decodes.reserve(shape.decodes.size());
  for (const Count cached : shape.decodes) decodes.push_back({1, cached});
  for (const std::vector<Chunk>& sequences : {decodes, shape.chunks}) {
    if (sequences.empty()) continue;
    Task& task = op.tasks.emplace_back(first);
    const AttentionTask ragged = ragged_task(*first.shape.as<AttentionTask>(), sequences, reach);
    task.shape = ragged;
    for (const std::size_t operand : {1, 2}) {
      Storage cache = storages.of(first.tensors[operand]);
      cache.shape = {ragged.batch, ragged.kv_heads, ragged.kv_capacity, ragged.head_dim};
      cache.content = Content::kv_cache;
      cache.layers = layers;
      task.tensors[operand] = storages.add(std::move(cache));
    }
  }
}

/// Replaces the head of `step`, which has one row, by that of `other`.
void take_head(Workload other, Workload& step) {
  const std::size_t first_storage = step.storages.all().size();
  for (Storage& storage : other.storages.all()) {
    // Only the head's own tensors take room.
    if (storage.place == PipelinePlace::spread) storage.layers = 1;
    step.storages.add(std::move(storage));
  }
  Stage& head = step.phases.front().stages.back() = other.phases.front().stages.back();
  for (Op& op : head.ops) {
    for (Task& task : op.tasks) {
      for (TensorRef& tensor : task.tensors) tensor.storage += first_storage;
    }
  }
}

}  // namespace

bool has_whole_steps(const Model& model) {
  return !model.is_latent() && model.recurrence == Model::Recurrence::none && model.chunk == 0;
}

Workload whole_step(const LlmSource& llm, const StepShape& shape, const GraphSizes& graphs,
                    const Machine& machine) {
  const Count tokens = graphs.padded(std::ssize(shape.decodes) + shape.prompt_tokens());
  // With a context past the window, the layers that slide have ops of their own.
  Workload step = whole_pass(llm, {StepPart::Kind::tokens, 1, tokens, llm.model.local_reach()});
  for (Stage& stage : step.phases.front().stages) {
    for (Op& op : stage.ops) {
      if (op.tasks.front().shape.as<AttentionTask>() != nullptr)
        make_ragged(op, stage.layers, shape, llm.model, step.storages);
    }
  }
  take_head(whole_pass(llm, {StepPart::Kind::head, shape.sequences()}), step);
  lay_out_tensors(step);
  place_for_many_steps(machine, step);
  return step;
}

}  // namespace xsim::serving
