#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/kv_append/kv_append.hpp"

namespace xsim {
namespace {

/// The cache holds one short vector for each token. A prefill expands it to keys and values for
/// every head. A decode step instead takes its queries into the cache's space, and its results
/// back. Every chip of a group has the whole cache.
class LatentAttention final : public Block {
 public:
  LatentAttention(ModelTensors& tensors, Count layers)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers),
        key_dim_(model_.unrotated_dim + model_.rotated_dim),
        cached_dim_(model_.latent_rank + model_.rotated_dim) {
    const Size& heads = tensors.heads;
    const Size query_width = heads * key_dim_;
    const Dtype weights = tensors.precision.weights;
    check_row_length(weights, "q_lora_rank", model_.query_rank);
    check_row_length(weights, "kv_lora_rank", model_.latent_rank);
    check_row_length(weights, "num_attention_heads * v_head_dim",
                     product(model_.heads, model_.value_dim));
    check_row_length(tensors.precision.kv, "kv_lora_rank + qk_rope_head_dim", cached_dim_);
    gain_ = tensors.norm_gains("attention_gain", layers);
    if (model_.norms_outputs) output_gain_ = tensors.norm_gains("attention_output_gain", layers);
    latent_gain_ = tensors.gains("latent_gain", {model_.query_rank + model_.latent_rank}, layers);
    query_part_ = model_.query_rank > 0 ? model_.query_rank : query_width;
    down_ = tensors.linear("latent_down", query_part_ + cached_dim_, model_.hidden, layers,
                           model_.has_attention_bias);
    if (model_.query_rank > 0)
      query_up_ = tensors.linear("query_up", query_width, model_.query_rank, layers);
    kv_up_ = tensors.linear("kv_up", heads * (model_.unrotated_dim + model_.value_dim),
                            model_.latent_rank, layers);
    absorb_ = absorbing_weights(tensors);
    out_ = tensors.linear("attention_out", model_.hidden, heads * model_.value_dim, layers,
                          model_.has_attention_bias);
    cache_ = tensors.add({"latent_cache",
                          {tensors.batch, tensors.context(), cached_dim_},
                          tensors.precision.kv,
                          Content::kv_cache,
                          layers});
    latents_ = tensors.per_token("latents", down_.n);
    queries_ = tensors.per_token("queries", query_width);
    attended_ = tensors.per_token("attended", out_.k);
    const Count seen =
        product(tensors.batch, tensors.request.cached_tokens + tensors.request.prompt_tokens);
    if (tensors.request.prompt_tokens > 1) {
      keys_ = tensors.activations("expanded", {seen, heads, key_dim_ + model_.value_dim});
      values_ = keys_.plus(tensors.bytes(query_width * seen));
    }
    absorbed_ = tensors.activations("absorbed", {tensors.batch, heads, cached_dim_});
    mixed_ = tensors.activations("mixed", {tensors.batch, heads, model_.latent_rank});
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    const Count ranks = model_.query_rank + model_.latent_rank;
    const Size rotated = (tensors_.heads + 1) * model_.rotated_dim;
    const Count token_bytes = row_bytes(tensors_.precision.kv, cached_dim_);
    layer.norm("attention_norm", gain_, tensors_.residual, tensors_.normed);
    layer.project("latent_down", down_, tensors_.normed, latents_);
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
    if (pass.tokens > 1) {
      attend_expanded(layer);
    } else {
      attend_in_the_cache(layer);
    }
    layer.project("attention_out", out_, attended_, tensors_.projected);
    layer.finish("attention", output_gain_);
    return {{layer.ops, layers_}};
  }

  [[nodiscard]] Count kv_bytes_per_token() const override {
    return tile_bytes(tensors_.precision.kv, layers_, cached_dim_);
  }

 private:
  /// The keys' part of `kv_up_`, whose rows run the other way and may be shorter than a block. If
  /// it then takes more room, it is a copy.
  Linear absorbing_weights(ModelTensors& tensors) const {
    Precision formats = tensors.precision;
    const Size n = tensors.heads * model_.latent_rank;
    const Count k = model_.unrotated_dim;
    if (k % row_grain(formats.weights) != 0) formats.weights = formats.activations;
    if (tile_bytes(formats.weights, n.whole(), k) > key_part_bytes().whole())
      return tensors.linear("absorb", formats, n, k, layers_, false, PipelinePlace::spread);
    return {n, k, formats.weights, kv_up_.weights, {}};
  }

  [[nodiscard]] Size key_part_bytes() const {
    return tensors_.heads * tile_bytes(kv_up_.dtype, model_.unrotated_dim, model_.latent_rank);
  }

  void attend_expanded(LayerWriter& layer) const {
    const Size& heads = tensors_.heads;
    const Count keys = layer.pass.past + layer.pass.tokens;
    layer.add("kv_up", "matmul",
              matmul_task({{product(tensors_.batch, keys)}}, kv_up_.n, kv_up_.k,
                          {cache_, kv_up_.weights, keys_}));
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

  void attend_in_the_cache(LayerWriter& layer) const {
    const Size& heads = tensors_.heads;
    const Count rank = model_.latent_rank;
    const auto for_each_head = [&](Count n, Count k, std::vector<TensorRef> tensors) -> Task {
      return Task{MatmulTask{{layer.rows, n, k}}, std::move(tensors)}.with(&MatmulTask::batch,
                                                                           heads);
    };
    layer
        .add("query_absorb", "matmul",
             for_each_head(rank, model_.unrotated_dim, {queries_, absorb_.weights, absorbed_}))
        .precision.weights = absorb_.dtype;
    const AttentionTask task{.batch = tensors_.batch,
                             .kv_heads = 1,
                             .head_dim = cached_dim_,
                             .q_len = 1,
                             .kv_len = layer.pass.past + 1,
                             .kv_growth = layer.pass.steps > 1 ? 1 : 0,
                             .kv_capacity = tensors_.context(),
                             .causal = true,
                             .value_dim = rank,
                             .values_in_keys = true};
    layer.add("attention", "attention",
              Task{task, {absorbed_, cache_, cache_, mixed_}}
                  .with(&AttentionTask::heads, heads)
                  .with(&AttentionTask::query_pitch, heads * cached_dim_));
    layer.add("value_up", "matmul",
              for_each_head(model_.value_dim, rank,
                            {mixed_, kv_up_.weights.plus(key_part_bytes()), attended_}));
  }

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  Count key_dim_;
  Count cached_dim_;
  /// The columns of `latents_` before those that are cached.
  Size query_part_;
  TensorRef gain_, output_gain_, latent_gain_, cache_, latents_, queries_, attended_, keys_,
      values_, absorbed_, mixed_;
  Linear down_, query_up_, kv_up_, absorb_, out_;
};

}  // namespace

std::unique_ptr<Block> make_latent_attention(ModelTensors& tensors, Count layers) {
  return std::make_unique<LatentAttention>(tensors, layers);
}

}  // namespace xsim
