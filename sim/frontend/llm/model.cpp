#include "sim/frontend/llm/model.hpp"

#include <algorithm>

namespace xsim {
namespace {

Count attention_parameters(const Model& model) {
  const Count hidden = model.hidden;
  if (!model.is_latent()) {
    const Count biases = (model.has_attention_bias || model.has_qkv_bias ? model.qkv_width() : 0) +
                         (model.has_attention_bias ? hidden : 0);
    return checked_add(
        product(hidden, checked_add(model.qkv_width(), product(model.heads, model.head_dim))),
        biases + (model.norms_heads ? 2 * model.head_dim : 0));
  }
  const Count ranks = model.query_rank + model.latent_rank;
  const Count queries = product(model.query_rank > 0 ? model.query_rank : hidden, model.heads,
                                model.unrotated_dim + model.rotated_dim);
  const Count expansion =
      product(model.latent_rank, model.heads, model.unrotated_dim + model.value_dim);
  const Count down_and_out = product(
      hidden, checked_add(ranks + model.rotated_dim, product(model.heads, model.value_dim)));
  const Count biases = model.has_attention_bias ? ranks + model.rotated_dim + hidden : 0;
  return checked_add(checked_add(queries, expansion), checked_add(down_and_out, ranks + biases));
}

Count ffn_parameters(const Model& model, Count inner) {
  const Count biases = model.has_mlp_bias ? (model.ffn_matrices() - 1) * inner + model.hidden : 0;
  return checked_add(product(model.ffn_matrices(), model.hidden, inner), biases);
}

Count expert_parameters(const Model& model) {
  return product(model.ffn_matrices(), model.hidden, model.expert_intermediate);
}

}  // namespace

bool Model::is_sliding(Count layer) const {
  if (window == 0 || !uses_window) return false;
  if (!slides.empty()) return slides[layer % slides.size()];
  return layer >= full_layers_first &&
         (full_layer_period == 0 || (layer + 1) % full_layer_period != 0);
}

bool Model::has_experts(Count layer) const {
  return experts > 0 && layer >= dense_layers_first && (layer + 1) % expert_layer_period == 0 &&
         !std::ranges::binary_search(dense_layers, layer);
}

Count Model::sliding_layers() const {
  Count count = 0;
  for (Count layer = 0; layer < layers; ++layer) count += is_sliding(layer) ? 1 : 0;
  return count;
}

Count Model::expert_layers() const {
  Count count = 0;
  for (Count layer = 0; layer < layers; ++layer) count += has_experts(layer) ? 1 : 0;
  return count;
}

Count Model::parameters() const {
  const Count norms =
      layers * (norms_outputs ? 4 : 2) + (has_final_norm ? 1 : 0) + (norms_embedding ? 1 : 0);
  const Count with_experts = expert_layers();
  Count sum = 0;
  for (const Count part :
       {product(layers, attention_parameters(*this)),
        product(layers - with_experts, ffn_parameters(*this, intermediate)),
        product(with_experts, experts + shared_experts, expert_parameters(*this)),
        product(with_experts, experts, hidden), product(norms, hidden, norm == Norm::layer ? 2 : 1),
        product(vocabulary, embedding_width, tied_embeddings || is_encoder ? 1 : 2),
        product(position_rows(), hidden),
        embedding_width != hidden ? product(2, embedding_width, hidden) : 0,
        is_encoder ? product(hidden, hidden + 1) : 0})
    sum = checked_add(sum, part);
  return sum;
}

Count Model::active_parameters() const {
  return parameters() -
         product(expert_layers(), experts - experts_per_token, expert_parameters(*this));
}

}  // namespace xsim
