#include "sim/frontend/llm/blocks.hpp"
#include "sim/frontend/precision.hpp"

namespace xsim {
namespace {

/// The cache holds one short vector for each token. A prefill expands it to keys and values for
/// every head. A decode step instead takes its queries into the cache's space, and its results
/// back. Every chip of a group has the whole cache.
class LatentAttention final : public Block {
 public:
  LatentAttention(Shard& shard, Count layers)
      : shard_(shard),
        model_(shard.model),
        layers_(layers),
        key_dim_(model_.unrotated_dim + model_.rotated_dim),
        cached_dim_(model_.latent_rank + model_.rotated_dim) {
    const Count heads = shard.heads;
    const Count query_width = product(heads, key_dim_);
    const Dtype weights = shard.precision.weights;
    check_row_length(weights, "q_lora_rank", model_.query_rank);
    check_row_length(weights, "kv_lora_rank", model_.latent_rank);
    check_row_length(weights, "num_attention_heads * v_head_dim", product(heads, model_.value_dim));
    check_row_length(shard.precision.kv, "kv_lora_rank + qk_rope_head_dim", cached_dim_);
    const auto linear = [&](Count n, Count k, bool has_bias = false) {
      return shard.linear(n, k, layers, has_bias);
    };
    gain_ = shard.gain(Shard::layer_weights, layers);
    if (model_.norms_outputs) output_gain_ = shard.gain(Shard::layer_weights, layers);
    latent_gain_ = shard.allocate(Shard::layer_weights,
                                  shard.bytes(model_.query_rank + model_.latent_rank), layers);
    down_ = linear((model_.query_rank > 0 ? model_.query_rank : query_width) + cached_dim_,
                   model_.hidden, model_.has_attention_bias);
    if (model_.query_rank > 0) query_up_ = linear(query_width, model_.query_rank);
    kv_up_ = linear(product(heads, model_.unrotated_dim + model_.value_dim), model_.latent_rank);
    absorb_ = absorbing_weights(shard);
    out_ = linear(model_.hidden, product(heads, model_.value_dim), model_.has_attention_bias);
    cache_ = shard.allocate(
        Shard::cache,
        tile_bytes(shard.precision.kv, product(shard.batch, shard.context()), cached_dim_), layers);
    latents_ = shard.rows_of(down_.n);
    queries_ = shard.rows_of(query_width);
    attended_ = shard.rows_of(out_.k);
    const Count seen =
        product(shard.batch, shard.request.cached_tokens + shard.request.prompt_tokens);
    const auto per_head = [&](Count rows, Count width) {
      return shard.allocate(Shard::activations, product(rows, heads, shard.bytes(width)));
    };
    if (shard.request.prompt_tokens > 1) {
      keys_ = per_head(seen, key_dim_ + model_.value_dim);
      values_ = keys_.offset(product(seen, heads, shard.bytes(key_dim_)));
    }
    absorbed_ = per_head(shard.batch, cached_dim_);
    mixed_ = per_head(shard.batch, model_.latent_rank);
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(shard_, pass, group);
    const Count ranks = model_.query_rank + model_.latent_rank;
    const Count rotated = (shard_.heads + 1) * model_.rotated_dim;
    const Count token_bytes = row_bytes(shard_.precision.kv, cached_dim_);
    layer.norm("attention_norm", gain_, shard_.residual, shard_.normed);
    layer.project("latent_down", down_, shard_.normed, latents_);
    layer.add("latent_norm", "norm",
              {RowTask{VectorFunction::rms_norm, layer.rows, ranks, down_.n, down_.n},
               {latents_, latents_, latent_gain_}});
    if (model_.query_rank > 0) layer.project("query_up", query_up_, latents_, queries_);
    layer.add("rope", "rope",
              {RowTask{VectorFunction::rope, layer.rows, rotated, rotated, rotated},
               {queries_, queries_}});
    const Tensor first_new{cache_.base + pass.past * token_bytes, cache_.per_layer,
                           pass.tokens * token_bytes};
    layer.add(
        "kv_append", "kv_append",
        {KvAppendTask{shard_.batch, pass.tokens, 1, cached_dim_, down_.n, shard_.context(), 1},
         {latents_.offset(shard_.bytes(down_.n - cached_dim_)), first_new, first_new}});
    if (pass.tokens > 1) {
      attend_expanded(layer);
    } else {
      attend_in_the_cache(layer);
    }
    layer.finish("attention_out", "attention", out_, attended_, output_gain_);
    return {{layer.ops, layers_}};
  }

  void count(const Pass& /*last*/, LlmSizes& sizes) const override {
    const Count token = tile_bytes(shard_.precision.kv, layers_, cached_dim_);
    sizes.kv_bytes_per_token += token;
    sizes.kv_bytes += product(token, shard_.batch, shard_.context());
  }

 private:
  /// The keys' part of `kv_up_`, whose rows run the other way and may be shorter than a block. If
  /// it then takes more room, it is a copy.
  Linear absorbing_weights(Shard& shard) const {
    Precision formats = shard.precision;
    const Count n = product(shard.heads, model_.latent_rank);
    const Count k = model_.unrotated_dim;
    if (formats.weights != Dtype::int4 && k % info(formats.weights).block_values != 0)
      formats.weights = formats.activations;
    if (tile_bytes(formats.weights, n, k) > key_part_bytes())
      return shard.linear(Shard::layer_weights, formats, n, k, layers_);
    return {n, k, formats.weights, kv_up_.weights, {}};
  }

  [[nodiscard]] Count key_part_bytes() const {
    return tile_bytes(kv_up_.dtype, product(shard_.heads, model_.unrotated_dim), kv_up_.k);
  }

  void attend_expanded(LayerWriter& layer) const {
    const Count keys = layer.pass.past + layer.pass.tokens;
    layer.add("kv_up", "matmul",
              {MatmulTask{{product(shard_.batch, keys), kv_up_.n, kv_up_.k}},
               {cache_, kv_up_.weights, keys_}});
    const AttentionTask task{.batch = shard_.batch,
                             .heads = shard_.heads,
                             .kv_heads = shard_.heads,
                             .head_dim = key_dim_,
                             .q_len = layer.pass.tokens,
                             .kv_len = keys,
                             .kv_capacity = keys,
                             .query_pitch = shard_.heads * key_dim_,
                             .causal = true,
                             .value_dim = model_.value_dim};
    layer.add("attention", "attention", {task, {queries_, keys_, values_, attended_}})
        .precision.kv = shard_.precision.activations;
  }

  void attend_in_the_cache(LayerWriter& layer) const {
    const Count heads = shard_.heads;
    const Count rank = model_.latent_rank;
    layer
        .add("query_absorb", "matmul",
             {MatmulTask{{layer.rows, rank, model_.unrotated_dim}, heads},
              {queries_, absorb_.weights, absorbed_}})
        .precision.weights = absorb_.dtype;
    const AttentionTask task{.batch = shard_.batch,
                             .heads = heads,
                             .kv_heads = 1,
                             .head_dim = cached_dim_,
                             .q_len = 1,
                             .kv_len = layer.pass.past + 1,
                             .kv_growth = layer.pass.steps > 1 ? 1 : 0,
                             .kv_capacity = shard_.context(),
                             .query_pitch = heads * cached_dim_,
                             .causal = true,
                             .value_dim = rank,
                             .values_in_keys = true};
    layer.add("attention", "attention", {task, {absorbed_, cache_, cache_, mixed_}});
    layer.add("value_up", "matmul",
              {MatmulTask{{layer.rows, model_.value_dim, rank}, heads},
               {mixed_, kv_up_.weights.offset(key_part_bytes()), attended_}});
  }

  const Shard& shard_;
  const Model& model_;
  Count layers_;
  Count key_dim_;
  Count cached_dim_;
  Tensor gain_, output_gain_, latent_gain_, cache_, latents_, queries_, attended_, keys_, values_,
      absorbed_, mixed_;
  Linear down_, query_up_, kv_up_, absorb_, out_;
};

}  // namespace

std::unique_ptr<Block> make_latent_attention(Shard& shard, Count layers) {
  return std::make_unique<LatentAttention>(shard, layers);
}

}  // namespace xsim
