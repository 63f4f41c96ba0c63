#include "sim/frontend/llm/blocks.hpp"
#include "sim/frontend/llm/key_indexer.hpp"
#include "sim/ops/attention/parts.hpp"
#include "sim/ops/kv_append/kv_append.hpp"

namespace xsim {
namespace {

/// The cache holds one short vector for each token. A prefill expands it to keys and values for
/// every head. A decode step instead takes its queries into the cache's space, and its results
/// back, as does a prefill whose queries pick their keys. Every chip of a group has the whole
/// cache.
class LatentAttention final : public Block {
 public:
  LatentAttention(ModelTensors& tensors, const LayerSet& layers)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers.count),
        key_dim_(model_.unrotated_dim + model_.rotated_dim),
        cached_dim_(model_.latent_rank + model_.rotated_dim),
        norms_(tensors, "attention", layers) {
    using enum MatrixRole;
    const Size& heads = tensors.heads;
    const Size query_width = heads * key_dim_;
    const bool has_bias = model_.has_attention_bias;
    const Count prompt_keys = tensors.request.cached_tokens + tensors.request.prompt_tokens;
    const Count seen = product(tensors.batch, prompt_keys);
    check_row_length(tensors.precision.kv, "kv_lora_rank + qk_rope_head_dim", cached_dim_);
    latent_gain_ = tensors.gains("latent_gain", {model_.query_rank + model_.latent_rank}, layers);
    query_part_ = model_.query_rank > 0 ? model_.query_rank : query_width;
    down_ = tensors.linear("latent_down",
                           {{model_.query_rank > 0 ? query_down : query, query_part_,
                             has_bias && model_.query_rank > 0},
                            {kv_down, cached_dim_, has_bias}},
                           model_.hidden, layers);
    if (model_.query_rank > 0)
      query_up_ = tensors.linear("query_up", {{query_up, query_width}}, model_.query_rank, layers);
    kv_up_ = tensors.linear(
        "kv_up", {{key_up, heads * model_.unrotated_dim}, {kv_up, heads * model_.value_dim}},
        model_.latent_rank, layers, seen);
    declare_absorbing_weights(tensors);
    out_ = tensors.linear("attention_out", {{attention_out, model_.hidden, has_bias}},
                          heads * model_.value_dim, layers);
    cache_ = tensors.add({"latent_cache",
                          {tensors.batch, tensors.context(), cached_dim_},
                          tensors.precision.kv,
                          Content::kv_cache,
                          layers_});
    latents_ = tensors.per_token("latents", down_.n);
    queries_ = tensors.per_token("queries", query_width);
    attended_ = tensors.per_token("attended", out_.k);
    const bool expands = is_expanded(tensors.request.prompt_tokens, prompt_keys);
    if (expands) {
      keys_ = tensors.activations("expanded", {seen, heads, key_dim_ + model_.value_dim});
      values_ = keys_.plus(tensors.bytes(query_width * seen));
    }
    const Count absorbed_rows = expands ? tensors.batch : tensors.prompt_rows();
    absorbed_ = tensors.activations("absorbed", {absorbed_rows, heads, cached_dim_});
    mixed_ = tensors.activations("mixed", {absorbed_rows, heads, model_.latent_rank});
    if (model_.picked_keys > 0) indexer_.emplace(tensors, layers);
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    const Count ranks = model_.query_rank + model_.latent_rank;
    const Size rotated = (tensors_.heads + 1) * model_.rotated_dim;
    const Count token_bytes = row_bytes(tensors_.precision.kv, cached_dim_);
    const TensorRef input = layer.start(norms_);
    layer.project("latent_down", down_, input, latents_);
    layer.add("latent_norm", "norm",
              row_task(VectorFunction::rms_norm, layer.rows, ranks, down_.n, down_.n,
                       {latents_, latents_, latent_gain_}));
    if (model_.query_rank > 0) layer.project("query_up", query_up_, latents_, queries_);
    layer.add("rope", "rope",
              row_task(VectorFunction::rope, layer.rows, rotated, rotated, rotated,
                       {queries_, queries_}));
    const TensorRef first_new{cache_.storage, pass.past * token_bytes, pass.tokens * token_bytes};
    const KvAppendTask append{.batch = tensors_.batch,
                              .tokens = pass.tokens,
                              .head_dim = cached_dim_,
                              .kv_capacity = tensors_.context(),
                              .caches = 1};
    layer.add("kv_append", "kv_append",
              Task{append, {latents_.plus(tensors_.bytes(query_part_)), first_new, first_new}}.with(
                  &KvAppendTask::source_pitch, down_.n));
    layer.is_per_sequence = true;
    if (indexer_) indexer_->write(layer, input, latents_);
    if (is_expanded(pass.tokens, pass.past + pass.tokens)) {
      attend_expanded(layer);
    } else {
      attend_in_the_cache(layer);
    }
    layer.is_per_sequence = false;
    layer.project("attention_out", out_, attended_, tensors_.projected);
    layer.finish(norms_);
    return {{layer.ops, layers_}};
  }

  void add_kept_bytes(LlmSizes& sizes) const override {
    sizes.kv_bytes_per_token += tile_bytes(tensors_.precision.kv, layers_, cached_dim_);
    if (indexer_)
      sizes.indexer_bytes_per_token += tile_bytes(tensors_.precision.kv, layers_, model_.index_dim);
  }

 private:
  [[nodiscard]] bool is_expanded(Count queries, Count keys) const {
    return queries > 1 && !tensors_.request.checks_draft &&
           (model_.picked_keys == 0 || keys <= model_.picked_keys);
  }

  /// The keys' part of `kv_up_`, whose rows run the other way and may be shorter than a block. If
  /// it then takes more room, it is a copy.
  void declare_absorbing_weights(ModelTensors& tensors) {
    const Linear::Part& whole = kv_up_.parts.front();
    const Size n = tensors.heads * model_.latent_rank;
    const Count k = model_.unrotated_dim;
    absorb_dtype_ = k % row_grain(whole.format.weights) == 0 ? whole.format.weights
                                                             : tensors.precision.activations;
    absorb_ = tile_bytes(absorb_dtype_, n.whole(), k) > key_part_bytes().whole()
                  ? tensors.add({"absorb", {n, k}, absorb_dtype_, Content::weights, layers_})
                  : whole.weights;
  }

  [[nodiscard]] Size key_part_bytes() const {
    return tensors_.heads * tile_bytes(kv_up_.parts.front().format.weights, model_.unrotated_dim,
                                       model_.latent_rank);
  }

  void attend_expanded(LayerWriter& layer) const {
    const Size& heads = tensors_.heads;
    const Count keys = layer.pass.past + layer.pass.tokens;
    for (const Linear::Part& part : kv_up_.parts)
      layer.multiply("kv_up", kv_up_, part, {{product(tensors_.batch, keys)}}, cache_,
                     &part == kv_up_.parts.data() ? keys_ : values_);
    const AttentionTask task{.batch = tensors_.batch,
                             .head_dim = key_dim_,
                             .q_len = layer.pass.tokens,
                             .kv_len = keys,
                             .kv_capacity = keys,
                             .causal = true,
                             .value_dim = model_.value_dim};
    layer
        .add("attention", "attention",
             Task{task, {queries_, keys_, values_, attended_}}
                 .with(&AttentionTask::heads, heads)
                 .with(&AttentionTask::kv_heads, heads)
                 .with(&AttentionTask::query_pitch, heads * key_dim_))
        .precision.kv = tensors_.precision.activations;
  }

  [[nodiscard]] std::vector<AttentionPart> parts_in_the_cache(const Pass& pass) const {
    AttentionTask task{.batch = tensors_.batch,
                       .kv_heads = 1,
                       .head_dim = cached_dim_,
                       .q_len = pass.tokens,
                       .kv_len = pass.past + pass.tokens,
                       .kv_growth = pass.steps > 1 ? 1 : 0,
                       .kv_capacity = tensors_.context(),
                       .causal = true,
                       .value_dim = model_.latent_rank,
                       .values_in_keys = true};
    if (!indexer_) return {{task}};
    // Decoding that starts with all its keys stops growing at the limit, as in a window.
    if (pass.steps > 1 && task.kv_len <= model_.picked_keys)
      task.kv_capacity = std::min(task.kv_capacity, model_.picked_keys);
    return sparse_parts(task, model_.picked_keys);
  }

  void attend_in_the_cache(LayerWriter& layer) const {
    const Size& heads = tensors_.heads;
    const Count rank = model_.latent_rank;
    const auto for_each_head = [&](const char* name, Count n, Count k, Dtype dtype,
                                   std::vector<TensorRef> tensors) {
      layer
          .add(name, "matmul",
               Task{MatmulTask{{layer.rows, n, k}}, std::move(tensors)}.with(&MatmulTask::batch,
                                                                             heads))
          .precision.weights = dtype;
    };
    for_each_head("query_absorb", rank, model_.unrotated_dim, absorb_dtype_,
                  {queries_, absorb_, absorbed_});
    std::vector<Task> tasks;
    for (const AttentionPart& part : parts_in_the_cache(layer.pass)) {
      const auto from_token = [&](const TensorRef& tensor, Count width) {
        return tensor.plus(tensors_.bytes(heads * product(width, part.first_token)));
      };
      tasks.push_back(Task{
          part.task, {from_token(absorbed_, cached_dim_), cache_, cache_, from_token(mixed_, rank)}}
                          .with(&AttentionTask::heads, heads)
                          .with(&AttentionTask::query_pitch, heads * cached_dim_));
    }
    layer.add("attention", "attention", tasks.front()).tasks = tasks;
    const Linear::Part& up = kv_up_.parts.back();
    const TensorRef weights =
        kv_up_.parts.size() > 1 ? up.weights : up.weights.plus(key_part_bytes());
    for_each_head("value_up", model_.value_dim, rank, up.format.weights,
                  {mixed_, weights, attended_});
  }

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  Count key_dim_;
  Count cached_dim_;
  BlockNorms norms_;
  /// The columns of `latents_` before those that are cached.
  Size query_part_;
  TensorRef latent_gain_, cache_, latents_, queries_, attended_, keys_, values_, absorb_, absorbed_,
      mixed_;
  Dtype absorb_dtype_ = Dtype::bf16;
  Linear down_, query_up_, kv_up_, out_;
  std::optional<KeyIndexer> indexer_;
};

}  // namespace

std::unique_ptr<Block> make_latent_attention(ModelTensors& tensors, const LayerSet& layers) {
  return std::make_unique<LatentAttention>(tensors, layers);
}

}  // namespace xsim
