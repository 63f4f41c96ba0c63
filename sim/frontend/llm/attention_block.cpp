#include <cmath>

#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/attention/parts.hpp"
#include "sim/ops/kv_append/kv_append.hpp"

namespace xsim {
namespace {

/// A token's projections lie in a row: queries, keys, values and any gates.
class Attention final : public Block {
 public:
  Attention(ModelTensors& tensors, const LayerSet& layers, bool is_local, bool is_rotary,
            const Attention* cache_owner)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers.count),
        is_rotary_(is_rotary),
        reach_(is_local && model_.local_reach() < tensors.context() ? model_.local_reach() : 0),
        is_chunked_(reach_ > 0 && model_.chunk > 0),
        dim_(is_local ? model_.head_dim : model_.full_head_dim),
        kv_heads_(ModelAxis{"KV heads", is_local ? model_.kv_heads : model_.full_kv_heads,
                            ModelAxis::Split::evenly_or_replicated}),
        has_own_cache_(cache_owner == nullptr),
        own_kv_heads_(has_own_cache_ ? kv_heads_ : 0),
        width_(tensors.heads * dim_),
        pitch_(width_ * (model_.gates_attention ? 2 : 1) + own_kv_heads_ * (2 * dim_)),
        norms_(tensors, "attention", layers) {
    check_row_length(tensors.precision.kv, "head_dim", dim_);
    if (model_.norms_heads) head_gain_ = head_gains(tensors, layers);
    const bool has_bias = model_.has_attention_bias || model_.has_qkv_bias;
    std::vector<MatrixSpec> matrices{
        {MatrixRole::query, width_ * (model_.gates_attention ? 2 : 1), has_bias},
        {MatrixRole::key, kv_heads_ * dim_, has_bias && model_.has_key_bias}};
    if (is_local || !model_.full_values_are_keys)
      matrices.push_back({MatrixRole::value, kv_heads_ * dim_, has_bias});
    if (!has_own_cache_) matrices.erase(matrices.begin() + 1, matrices.end());
    qkv_ = tensors.linear("qkv", matrices, model_.hidden, layers);
    out_ = tensors.linear("attention_out",
                          {{MatrixRole::attention_out, model_.hidden, model_.has_attention_bias}},
                          width_, layers);
    if (!has_own_cache_) {
      kept_ = cache_owner->kept_;
      passing_ = cache_owner->passing_;
    } else if (model_.generates()) {
      kept_ =
          allocate(tensors, Content::kv_cache, reach_ > 0 ? reach_ : tensors.context(), layers_);
    }
    const Count seen = seen_past(tensors.request.cached_tokens) + tensors.request.prompt_tokens;
    if (has_own_cache_ && seen > kept_.capacity)
      passing_ = allocate(tensors, Content::activations, seen, 1);
    projections_ = tensors.per_token("projections", pitch_);
    attended_ = tensors.per_token("attended", width_);
    if (model_.has_sinks) sinks_ = tensors.gains("sinks", {tensors.heads}, layers);
    if (model_.gates_attention) gates_ = tensors.per_token("attention_gates", width_);
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    const Size rotated = tensors_.heads + own_kv_heads_;
    layer.project("qkv", qkv_, layer.start(norms_), projections_);
    if (model_.norms_heads)
      layer.add("head_norm", "norm",
                row_task(VectorFunction::rms_norm,
                         (model_.norms_values ? rotated + own_kv_heads_ : rotated) * layer.rows,
                         dim_, dim_, dim_, {projections_, projections_, head_gain_}));
    if (const Count part = std::llround(real(dim_) * model_.rotary_share); is_rotary_ && part > 0)
      layer.add("rope", "rope",
                row_task(VectorFunction::rope, layer.rows, rotated * part, pitch_, pitch_,
                         {projections_, projections_}));
    const Cache& cache = cache_for(pass);
    if (has_own_cache_)
      layer.add(model_.generates() ? "kv_append" : "split_heads", "kv_append",
                append(pass, pass.tokens, cache));
    layer.is_per_sequence = true;
    attend(layer, cache);
    const Count lasting = is_chunked_ ? (pass.past + pass.tokens) % reach_ : reach_;
    if (has_own_cache_ && &cache != &kept_ && model_.generates() && lasting > 0)
      layer.add("kv_keep", "kv_append",
                append({"", pass.tokens, 0, 1}, std::min(pass.tokens, lasting), kept_));
    layer.is_per_sequence = false;
    if (model_.gates_attention) gate(layer);
    layer.project("attention_out", out_, attended_, tensors_.projected);
    layer.finish(norms_);
    return {{layer.ops, layers_}};
  }

  void add_kept_bytes(LlmSizes& sizes) const override {
    if (model_.generates() && has_own_cache_)
      sizes.kv_bytes_per_token +=
          tile_bytes(tensors_.precision.kv, product(2, layers_, kv_heads_.whole()), dim_);
  }

 private:
  struct Cache {
    TensorRef keys, values;
    Count capacity = 0;
  };

  TensorRef head_gains(ModelTensors& tensors, const LayerSet& layers) const {
    if (model_.head_gains == Model::HeadGains::none) return tensors.ones(dim_);
    const bool are_shared = model_.head_gains == Model::HeadGains::shared;
    return tensors.gains(
        "head_gain",
        {are_shared ? Size(has_own_cache_ ? 2 : 1) : tensors.heads + own_kv_heads_, dim_}, layers);
  }

  Cache allocate(ModelTensors& tensors, Content content, Count tokens, Count layers) const {
    const auto add = [&](const char* name) {
      return tensors.add({name,
                          {tensors.batch, kv_heads_, tokens, dim_},
                          tensors.precision.kv,
                          content,
                          layers,
                          PipelinePlace::spread,
                          reach_ > 0});
    };
    return {add("keys"), add("values"), tokens};
  }

  /// The cached tokens that the first new one sees.
  [[nodiscard]] Count seen_past(Count past) const {
    if (reach_ == 0) return past;
    return is_chunked_ ? past % reach_ : std::min(past, reach_ - 1);
  }

  /// A prompt that overflows the cache is attended to in a buffer that all layers share.
  [[nodiscard]] const Cache& cache_for(const Pass& pass) const {
    return seen_past(pass.past) + pass.tokens > kept_.capacity ? passing_ : kept_;
  }

  [[nodiscard]] Task append(const Pass& pass, Count tokens, const Cache& cache) const {
    const Count token_bytes = row_bytes(tensors_.precision.kv, dim_);
    const Count first = seen_past(pass.past);
    // Once the window is full the write address stays fixed: which slot is overwritten does not
    // matter.
    const Count per_step = first + pass.steps * tokens <= cache.capacity ? tokens * token_bytes : 0;
    const auto first_new = [&](const TensorRef& tensor) {
      return TensorRef{tensor.storage, first * token_bytes, per_step};
    };
    const KvAppendTask task{
        .batch = tensors_.batch, .tokens = tokens, .head_dim = dim_, .kv_capacity = cache.capacity};
    return Task{
        task,
        {projections_.plus(tensors_.bytes(width_)), first_new(cache.keys), first_new(cache.values)}}
        .with(&KvAppendTask::kv_heads, kv_heads_)
        .with(&KvAppendTask::source_pitch, pitch_);
  }

  [[nodiscard]] std::vector<AttentionPart> parts_of(const Pass& pass, const Cache& cache) const {
    const Count keys = seen_past(pass.past) + pass.tokens;
    AttentionTask task{
        .batch = tensors_.batch,
        .head_dim = dim_,
        .q_len = pass.tokens,
        .kv_len = keys,
        .kv_growth = pass.steps > 1 && (keys < cache.capacity || is_chunked_) ? pass.tokens : 0,
        .kv_capacity = cache.capacity,
        .causal = !model_.is_bidirectional || reach_ > 0,
        .has_sinks = model_.has_sinks,
        .has_position_bias = model_.positions == Model::Positions::relative ||
                             model_.positions == Model::Positions::alibi};
    if (is_chunked_) {
      task.restarts = keys + (pass.steps - 1) * task.kv_growth > cache.capacity;
      return chunked_parts(task, reach_);
    }
    if (reach_ > 0 && keys > reach_) {
      task.lookahead = model_.is_bidirectional ? reach_ - 1 : 0;
      task.window = reach_ + task.lookahead;
    }
    return {{task}};
  }

  void attend(LayerWriter& layer, const Cache& cache) const {
    Op* op = nullptr;
    for (const auto& [shape, token, key] : parts_of(layer.pass, cache)) {
      const Count skipped = tile_bytes(tensors_.precision.kv, key, dim_);
      Task task{shape,
                {projections_.plus(tensors_.bytes(pitch_ * token)), cache.keys.plus(skipped),
                 cache.values.plus(skipped), attended_.plus(tensors_.bytes(width_ * token))}};
      if (model_.has_sinks) task.tensors.push_back(sinks_);
      task.with(&AttentionTask::heads, tensors_.heads)
          .with(&AttentionTask::kv_heads, kv_heads_)
          .with(&AttentionTask::query_pitch, pitch_);
      if (op == nullptr) {
        op = &layer.add("attention", "attention", task);
      } else {
        op->tasks.push_back(task);
      }
    }
  }

  void gate(LayerWriter& layer) const {
    const TensorRef logits = projections_.plus(tensors_.bytes(width_ + own_kv_heads_ * (2 * dim_)));
    layer.add(
        "gate_sigmoid", "elementwise",
        row_task(VectorFunction::sigmoid, layer.rows, width_, pitch_, width_, {gates_, logits}));
    layer.add("gate_multiply", "elementwise",
              row_task(VectorFunction::multiply, layer.rows, width_, width_, width_,
                       {attended_, attended_, gates_}));
  }

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  bool is_rotary_;
  /// The keys up to its own that a query may see; 0 for all.
  Count reach_;
  bool is_chunked_;
  Count dim_;
  Size kv_heads_;
  bool has_own_cache_;
  /// Those that it projects.
  Size own_kv_heads_;
  Size width_;
  Size pitch_;
  BlockNorms norms_;
  TensorRef head_gain_, projections_, attended_, sinks_, gates_;
  Linear qkv_, out_;
  Cache kept_, passing_;
};

}  // namespace

std::unique_ptr<Block> make_attention(ModelTensors& tensors, const LayerSet& layers, bool is_local,
                                      bool is_rotary, const Block* cache_owner) {
  return std::make_unique<Attention>(tensors, layers, is_local, is_rotary,
                                     dynamic_cast<const Attention*>(cache_owner));
}

}  // namespace xsim
