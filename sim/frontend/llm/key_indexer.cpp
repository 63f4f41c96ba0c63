#include "sim/frontend/llm/key_indexer.hpp"

#include "sim/ops/indexer/indexer.hpp"
#include "sim/ops/kv_append/kv_append.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {

KeyIndexer::KeyIndexer(ModelTensors& tensors, const LayerSet& layers) {
  const Model& model = tensors.model;
  const Count d = model.index_dim;
  check_row_length(tensors.precision.kv, "index_head_dim", d);
  key_ = tensors.linear("index_key", {{MatrixRole::index_key, d}}, model.hidden, layers);
  query_ = tensors.linear("index_query", {{MatrixRole::index_query, product(model.index_heads, d)}},
                          model.query_rank, layers);
  weights_ = tensors.linear("index_weights", {{MatrixRole::index_weights, model.index_heads}},
                            model.hidden, layers);
  gain_ = tensors.gains("index_gain", {2, d}, layers);
  cache_ = tensors.add({"index_cache",
                        {tensors.batch, tensors.context(), d},
                        tensors.precision.kv,
                        Content::kv_cache,
                        layers.count});
  keys_ = tensors.per_token("index_keys", d);
  if (tensors.context() <= model.picked_keys) return;
  queries_ = tensors.per_token("index_queries", query_.n);
  head_weights_ = tensors.per_token("index_head_weights", model.index_heads);
  scores_ = tensors.per_token("index_scores", tensors.context());
}

void KeyIndexer::write(LayerWriter& layer, const TensorRef& input,
                       const TensorRef& query_latents) const {
  const ModelTensors& tensors = layer.tensors;
  const Model& model = tensors.model;
  const Pass& pass = layer.pass;
  const Count d = model.index_dim;
  const Count rotated = std::min(d, model.rotated_dim);
  const auto rotate = [&](const char* name, Count rows, const TensorRef& values) {
    layer.add(name, "rope", row_task(VectorFunction::rope, rows, rotated, d, d, {values, values}));
  };
  layer.project("index_key", key_, input, keys_);
  layer.add("index_norm", "layer_norm",
            {dense_rows(VectorFunction::layer_norm, layer.rows, d), {keys_, keys_, gain_}});
  rotate("index_key_rope", layer.rows, keys_);
  const Count token_bytes = row_bytes(tensors.precision.kv, d);
  const TensorRef first_new{cache_.storage, pass.past * token_bytes, pass.tokens * token_bytes};
  layer.add("index_append", "kv_append",
            {KvAppendTask{tensors.batch, pass.tokens, 1, d, d, tensors.context(), 1},
             {keys_, first_new, first_new}});
  const Count first_keys = pass.past + pass.tokens;
  const Count last_keys = pass.past + pass.tokens * pass.steps;
  if (last_keys <= model.picked_keys) return;

  layer.project("index_query", query_, query_latents, queries_);
  rotate("index_query_rope", product(layer.rows, model.index_heads), queries_);
  layer.project("index_weights", weights_, input, head_weights_);
  layer.add("index_scores", "indexer",
            {IndexerTask{tensors.batch, model.index_heads, d, pass.tokens, first_keys,
                         pass.steps > 1 ? pass.tokens : 0, tensors.context()},
             {queries_, head_weights_, cache_, scores_}});
  // A selection passes over its row and reduces it as a softmax does. The rows have the mean
  // length.
  const Count keys = (pass.past + 1 + last_keys) / 2;
  layer.add("index_top_k", "softmax",
            row_task(VectorFunction::softmax, layer.rows, keys, tensors.context(),
                     tensors.context(), {scores_, scores_}));
}

}  // namespace xsim
