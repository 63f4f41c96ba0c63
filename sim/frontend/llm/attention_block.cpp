#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/kv_append/kv_append.hpp"

namespace xsim {
namespace {

class Attention final : public Block {
 public:
  Attention(ModelTensors& tensors, Count layers, Count window)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers),
        window_(window < tensors.context() ? window : 0),
        width_(tensors.heads * model_.head_dim),
        qkv_width_((tensors.heads + tensors.kv_heads * 2) * model_.head_dim) {
    check_row_length(tensors.precision.weights, "num_attention_heads * head_dim", width_.whole());
    check_row_length(tensors.precision.kv, "head_dim", model_.head_dim);
    gain_ = tensors.norm_gains("attention_gain", layers);
    if (model_.norms_outputs) output_gain_ = tensors.norm_gains("attention_output_gain", layers);
    if (model_.norms_heads) head_gain_ = tensors.gains("head_gain", {2, model_.head_dim}, layers);
    qkv_ = tensors.linear("qkv", qkv_width_, model_.hidden, layers,
                          model_.has_attention_bias || model_.has_qkv_bias);
    out_ =
        tensors.linear("attention_out", model_.hidden, width_, layers, model_.has_attention_bias);
    if (!model_.is_encoder)
      kept_ =
          allocate(tensors, Content::kv_cache, window_ > 0 ? window_ : tensors.context(), layers);
    const Count seen = seen_past(tensors.request.cached_tokens) + tensors.request.prompt_tokens;
    if (model_.is_encoder || (window_ > 0 && seen > window_))
      passing_ = allocate(tensors, Content::activations, seen, 1);
    projections_ = tensors.per_token("projections", qkv_width_);
    attended_ = tensors.per_token("attended", width_);
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    const Count d = model_.head_dim;
    const Size rotated = tensors_.heads + tensors_.kv_heads;
    layer.norm("attention_norm", gain_, tensors_.residual, tensors_.normed);
    layer.project("qkv", qkv_, tensors_.normed, projections_);
    if (model_.norms_heads)
      layer.add("head_norm", "norm",
                row_task(VectorFunction::rms_norm, rotated * layer.rows, d, d, d,
                         {projections_, projections_, head_gain_}));
    if (model_.positions == Model::Positions::rotary)
      layer.add("rope", "rope",
                row_task(VectorFunction::rope, layer.rows, rotated * d, qkv_width_, qkv_width_,
                         {projections_, projections_}));
    const Cache& cache = cache_for(pass);
    layer.add(model_.is_encoder ? "split_heads" : "kv_append", "kv_append",
              append(pass, pass.tokens, cache));
    layer.add("attention", "attention", attention(pass, cache));
    if (&cache != &kept_ && !model_.is_encoder)
      layer.add("kv_keep", "kv_append",
                append({"", pass.tokens, 0, 1}, std::min(pass.tokens, window_), kept_));
    layer.project("attention_out", out_, attended_, tensors_.projected);
    layer.finish("attention", output_gain_);
    return {{layer.ops, layers_}};
  }

  [[nodiscard]] Count kv_bytes_per_token() const override {
    if (model_.is_encoder) return 0;
    return tile_bytes(tensors_.precision.kv, product(2, layers_, model_.kv_heads), model_.head_dim);
  }

 private:
  struct Cache {
    TensorRef keys, values;
    Count capacity = 0;
  };

  Cache allocate(ModelTensors& tensors, Content content, Count tokens, Count layers) const {
    const auto add = [&](const char* name) {
      return tensors.add({name,
                          {tensors.batch, tensors.kv_heads, tokens, model_.head_dim},
                          tensors.precision.kv,
                          content,
                          layers,
                          PipelinePlace::spread,
                          window_ > 0});
    };
    return {add("keys"), add("values"), tokens};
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
    const Count token_bytes = row_bytes(tensors_.precision.kv, model_.head_dim);
    const Count first = seen_past(pass.past);
    // Once the window is full the write address stays fixed: which slot is overwritten does not
    // matter.
    const Count per_step = first + pass.steps * tokens <= cache.capacity ? tokens * token_bytes : 0;
    const auto first_new = [&](const TensorRef& tensor) {
      return TensorRef{tensor.storage, first * token_bytes, per_step};
    };
    const KvAppendTask task{.batch = tensors_.batch,
                            .tokens = tokens,
                            .head_dim = model_.head_dim,
                            .kv_capacity = cache.capacity};
    return Task{
        task,
        {projections_.plus(tensors_.bytes(width_)), first_new(cache.keys), first_new(cache.values)}}
        .with(&KvAppendTask::kv_heads, tensors_.kv_heads)
        .with(&KvAppendTask::source_pitch, qkv_width_);
  }

  [[nodiscard]] Task attention(const Pass& pass, const Cache& cache) const {
    const Count keys = seen_past(pass.past) + pass.tokens;
    const AttentionTask task{.batch = tensors_.batch,
                             .head_dim = model_.head_dim,
                             .q_len = pass.tokens,
                             .kv_len = keys,
                             .kv_growth = pass.steps > 1 && keys < cache.capacity ? pass.tokens : 0,
                             .kv_capacity = cache.capacity,
                             .causal = !model_.is_encoder,
                             .window = keys > window_ ? window_ : 0};
    return Task{task, {projections_, cache.keys, cache.values, attended_}}
        .with(&AttentionTask::heads, tensors_.heads)
        .with(&AttentionTask::kv_heads, tensors_.kv_heads)
        .with(&AttentionTask::query_pitch, qkv_width_);
  }

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  Count window_;
  Size width_;
  Size qkv_width_;
  TensorRef gain_, output_gain_, head_gain_, projections_, attended_;
  Linear qkv_, out_;
  Cache kept_, passing_;
};

}  // namespace

std::unique_ptr<Block> make_attention(ModelTensors& tensors, Count layers, Count window) {
  return std::make_unique<Attention>(tensors, layers, window);
}

}  // namespace xsim
