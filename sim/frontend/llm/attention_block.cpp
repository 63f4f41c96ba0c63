#include "sim/frontend/llm/blocks.hpp"
#include "sim/frontend/precision.hpp"

namespace xsim {
namespace {

class Attention final : public Block {
 public:
  Attention(Shard& shard, Count layers, Count window)
      : shard_(shard),
        model_(shard.model),
        layers_(layers),
        window_(window < shard.context() ? window : 0),
        width_(product(shard.heads, model_.head_dim)),
        qkv_width_(product(shard.heads + 2 * shard.kv_heads, model_.head_dim)) {
    check_row_length(shard.precision.weights, "num_attention_heads * head_dim", width_);
    check_row_length(shard.precision.kv, "head_dim", model_.head_dim);
    gain_ = shard.gain(Shard::layer_weights, layers);
    if (model_.norms_outputs) output_gain_ = shard.gain(Shard::layer_weights, layers);
    if (model_.norms_heads)
      head_gain_ = shard.allocate(Shard::layer_weights, shard.bytes(2 * model_.head_dim), layers);
    qkv_ = shard.linear(qkv_width_, model_.hidden, layers,
                        model_.has_attention_bias || model_.has_qkv_bias);
    out_ = shard.linear(model_.hidden, width_, layers, model_.has_attention_bias);
    if (!model_.is_encoder)
      kept_ = allocate(shard, Shard::cache, window_ > 0 ? window_ : shard.context(), layers);
    const Count seen = seen_past(shard.request.cached_tokens) + shard.request.prompt_tokens;
    if (model_.is_encoder || (window_ > 0 && seen > window_))
      passing_ = allocate(shard, Shard::activations, seen, 1);
    projections_ = shard.rows_of(qkv_width_);
    attended_ = shard.rows_of(width_);
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(shard_, pass, group);
    const Count d = model_.head_dim;
    const Count rotated = shard_.heads + shard_.kv_heads;
    layer.norm("attention_norm", gain_, shard_.residual, shard_.normed);
    layer.project("qkv", qkv_, shard_.normed, projections_);
    if (model_.norms_heads)
      layer.add("head_norm", "norm",
                {RowTask{VectorFunction::rms_norm, layer.rows * rotated, d, d, d},
                 {projections_, projections_, head_gain_}});
    if (model_.positions == Model::Positions::rotary)
      layer.add("rope", "rope",
                {RowTask{VectorFunction::rope, layer.rows, rotated * d, qkv_width_, qkv_width_},
                 {projections_, projections_}});
    const Cache& cache = cache_for(pass);
    layer.add(model_.is_encoder ? "split_heads" : "kv_append", "kv_append",
              append(pass, pass.tokens, cache));
    layer.add("attention", "attention",
              {attention(pass), {projections_, cache.keys, cache.values, attended_}});
    if (&cache != &kept_ && !model_.is_encoder)
      layer.add("kv_keep", "kv_append",
                append({"", pass.tokens, 0, 1}, std::min(pass.tokens, window_), kept_));
    layer.finish("attention_out", "attention", out_, attended_, output_gain_);
    return {{layer.ops, layers_}};
  }

  void count(const Pass& /*last*/, LlmSizes& sizes) const override {
    if (model_.is_encoder) return;
    const auto token = [&](Count heads) {
      return tile_bytes(shard_.precision.kv, product(2, layers_, heads), model_.head_dim);
    };
    sizes.kv_bytes_per_token += token(model_.kv_heads);
    sizes.kv_bytes += product(token(shard_.kv_heads), shard_.batch, kept_.capacity);
  }

  void fuse(const Pass& pass, LayerTask& layer, std::vector<Tensor>& tensors) const override {
    const bool is_plain = model_.norm == Model::Norm::rms &&
                          model_.positions == Model::Positions::rotary && !model_.norms_heads &&
                          !model_.norms_outputs && !qkv_.bias;
    if (!is_plain || window_ > 0 || model_.is_encoder || shard_.request.tensor_parallel > 1)
      refuse_fusion();
    if (model_.head_dim % info(shard_.precision.weights).block_values != 0)
      throw ValueError(
          "fusion: layer cuts the weights at every head_dim values, which splits this dtype's "
          "blocks");
    layer.attention = attention(pass);
    tensors.insert(tensors.end(), {gain_, qkv_.weights, kept_.keys, kept_.values, out_.weights});
  }

 private:
  struct Cache {
    Tensor keys, values;
    Count capacity = 0;
  };

  Cache allocate(Shard& shard, Shard::Use use, Count tokens, Count layers) const {
    const Count bytes = tile_bytes(shard.precision.kv, product(shard.batch, shard.kv_heads, tokens),
                                   model_.head_dim);
    return {shard.allocate(use, bytes, layers), shard.allocate(use, bytes, layers), tokens};
  }

  /// The cached tokens that the first new one sees.
  [[nodiscard]] Count seen_past(Count past) const {
    return window_ > 0 ? std::min(past, window_ - 1) : past;
  }

  /// A prompt that overflows the window is attended to in a buffer that all layers share.
  [[nodiscard]] const Cache& cache_for(const Pass& pass) const {
    return seen_past(pass.past) + pass.tokens > kept_.capacity ? passing_ : kept_;
  }

  [[nodiscard]] Task append(const Pass& pass, Count tokens, const Cache& cache) const {
    const Count token_bytes = row_bytes(shard_.precision.kv, model_.head_dim);
    const Count first = seen_past(pass.past);
    // Which slot of a full window is overwritten makes no difference.
    const Count per_step = first + pass.steps * tokens <= cache.capacity ? tokens * token_bytes : 0;
    const auto first_new = [&](const Tensor& tensor) {
      return Tensor{tensor.base + first * token_bytes, tensor.per_layer, per_step};
    };
    return {KvAppendTask{shard_.batch, tokens, shard_.kv_heads, model_.head_dim, qkv_width_,
                         cache.capacity},
            {projections_.offset(shard_.bytes(width_)), first_new(cache.keys),
             first_new(cache.values)}};
  }

  [[nodiscard]] AttentionTask attention(const Pass& pass) const {
    const Count keys = seen_past(pass.past) + pass.tokens;
    const Count capacity = cache_for(pass).capacity;
    return {.batch = shard_.batch,
            .heads = shard_.heads,
            .kv_heads = shard_.kv_heads,
            .head_dim = model_.head_dim,
            .q_len = pass.tokens,
            .kv_len = keys,
            .kv_growth = pass.steps > 1 && keys < capacity ? pass.tokens : 0,
            .kv_capacity = capacity,
            .query_pitch = qkv_width_,
            .causal = !model_.is_encoder,
            .window = keys > window_ ? window_ : 0};
  }

  const Shard& shard_;
  const Model& model_;
  Count layers_;
  Count window_;
  Count width_;
  Count qkv_width_;
  Tensor gain_, output_gain_, head_gain_, projections_, attended_;
  Linear qkv_, out_;
  Cache kept_, passing_;
};

}  // namespace

std::unique_ptr<Block> make_attention(Shard& shard, Count layers, Count window) {
  return std::make_unique<Attention>(shard, layers, window);
}

}  // namespace xsim
