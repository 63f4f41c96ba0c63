#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/kv_append/kv_append.hpp"

namespace xsim {
namespace {

/// The first pass projects the encoder's result to keys and values, and every step reads them all.
class CrossAttention final : public Block {
 public:
  CrossAttention(ModelTensors& tensors, const LayerSet& layers, TensorRef encoded,
                 Count source_tokens)
      : tensors_(tensors),
        layers_(layers.count),
        source_tokens_(source_tokens),
        width_(tensors.heads * tensors.model.head_dim),
        norms_(tensors, "cross_attention", layers),
        encoded_(std::move(encoded)) {
    const Model& model = tensors.model;
    const bool has_bias = model.has_attention_bias || model.has_qkv_bias;
    const Count source_rows = product(tensors.batch, source_tokens);
    query_ = tensors.linear("cross_query", {{MatrixRole::cross_query, width_, has_bias}},
                            model.hidden, layers);
    kv_ = tensors.linear("cross_kv",
                         {{MatrixRole::cross_key, width_, has_bias && model.has_key_bias},
                          {MatrixRole::cross_value, width_, has_bias}},
                         model.hidden, layers, source_rows);
    out_ = tensors.linear("cross_out",
                          {{MatrixRole::cross_out, model.hidden, model.has_attention_bias}}, width_,
                          layers);
    for (TensorRef* cache : {&keys_, &values_})
      *cache = tensors.add({"cross_cache",
                            {tensors.batch, tensors.heads, source_tokens, model.head_dim},
                            tensors.precision.kv,
                            Content::kv_cache,
                            layers_});
    projections_ = tensors.activations("cross_projections", {source_rows, kv_.n});
    queries_ = tensors.per_token("cross_queries", width_);
    attended_ = tensors.per_token("cross_attended", width_);
  }

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    const Count d = tensors_.model.head_dim;
    if (pass.past == 0) {
      const Count rows = std::exchange(layer.rows, product(tensors_.batch, source_tokens_));
      layer.project("cross_kv", kv_, encoded_, projections_);
      const KvAppendTask append{.batch = tensors_.batch,
                                .tokens = source_tokens_,
                                .head_dim = d,
                                .kv_capacity = source_tokens_};
      layer.add("cross_kv_append", "kv_append",
                Task{append, {projections_, keys_, values_}}
                    .with(&KvAppendTask::kv_heads, tensors_.heads)
                    .with(&KvAppendTask::source_pitch, kv_.n));
      layer.rows = rows;
    }
    layer.project("cross_query", query_, layer.start(norms_), queries_);
    const AttentionTask task{.batch = tensors_.batch,
                             .head_dim = d,
                             .q_len = pass.tokens,
                             .kv_len = source_tokens_,
                             .kv_capacity = source_tokens_};
    layer.add("cross_attention", "attention",
              Task{task, {queries_, keys_, values_, attended_}}
                  .with(&AttentionTask::heads, tensors_.heads)
                  .with(&AttentionTask::kv_heads, tensors_.heads)
                  .with(&AttentionTask::query_pitch, width_));
    layer.project("cross_out", out_, attended_, tensors_.projected);
    layer.finish(norms_);
    return {{layer.ops, layers_}};
  }

 private:
  const ModelTensors& tensors_;
  Count layers_;
  Count source_tokens_;
  Size width_;
  BlockNorms norms_;
  TensorRef encoded_, keys_, values_, projections_, queries_, attended_;
  Linear query_, kv_, out_;
};

}  // namespace

std::unique_ptr<Block> make_cross_attention(ModelTensors& tensors, const LayerSet& layers,
                                            const TensorRef& encoded, Count source_tokens) {
  return std::make_unique<CrossAttention>(tensors, layers, encoded, source_tokens);
}

}  // namespace xsim
