#include "sim/workload/llm_builder.hpp"

#include "sim/workload/op_graph.hpp"
#include "sim/workload/precision.hpp"

namespace xsim {
namespace {

/// One pass through the model: `tokens` new ones for each sequence, after `past` cached ones.
struct Pass {
  std::string name;
  Count tokens;
  Count past;
  Count steps;
};

class LlmBuilder {
 public:
  LlmBuilder(const Model& model, const LlmRequest& request, const Precision& precision,
             Location where)
      : model_(model),
        batch_(request.batch),
        fusion_(request.fusion),
        precision_(precision),
        where_(std::move(where)),
        context_(request.cached_tokens + request.prompt_tokens + request.output_tokens - 1),
        attention_width_(product(model.heads, model.head_dim)) {
    check_row_length(precision.weights, "hidden_size", model.hidden);
    check_row_length(precision.weights, "intermediate_size", model.intermediate);
    check_row_length(precision.weights, "num_attention_heads * head_dim", attention_width_);
    check_row_length(precision.kv, "head_dim", model.head_dim);
    if (fusion_ == Fusion::layer && model.head_dim % info(precision.weights).block_values != 0) {
      throw ValueError(
          "fusion: layer cuts the weights at every head_dim values, which splits this dtype's "
          "blocks");
    }
    allocate_parameters();
    allocate_state(product(request.batch, request.prompt_tokens));
  }

  [[nodiscard]] Count memory_bytes() const { return memory_.used(); }

  [[nodiscard]] Phase phase(const Pass& pass) const {
    const Op embed = op(pass, "embedding", "embedding",
                        {EmbeddingTask{batch_ * pass.tokens, model_.vocabulary, model_.hidden},
                         {table_, residual_}});
    return {{{{embed}, 1},
             {fusion_ == Fusion::layer && pass.tokens == 1 ? std::vector{fused_layer(pass)}
                                                           : layer(pass).ordered_ops(),
              model_.layers},
             {head(pass), 1}},
            pass.steps};
  }

 private:
  void allocate_parameters() {
    const auto weights = [&](Count n, Count k, Count layers) {
      return memory_.allocate(tile_bytes(precision_.weights, n, k), layers);
    };
    table_ = weights(model_.vocabulary, model_.hidden, 1);
    qkv_weights_ = weights(model_.qkv_width(), model_.hidden, model_.layers);
    output_weights_ = weights(model_.hidden, attention_width_, model_.layers);
    gate_up_weights_ = weights(2 * model_.intermediate, model_.hidden, model_.layers);
    down_weights_ = weights(model_.hidden, model_.intermediate, model_.layers);
    head_weights_ = model_.tied_embeddings ? table_ : weights(model_.vocabulary, model_.hidden, 1);
    attention_gain_ = memory_.allocate(bytes(model_.hidden), model_.layers);
    ffn_gain_ = memory_.allocate(bytes(model_.hidden), model_.layers);
    final_gain_ = memory_.allocate(bytes(model_.hidden));
  }

  void allocate_state(Count most_rows) {
    const Count cache_bytes =
        tile_bytes(precision_.kv, product(batch_, model_.kv_heads, context_), model_.head_dim);
    keys_ = memory_.allocate(cache_bytes, model_.layers);
    values_ = memory_.allocate(cache_bytes, model_.layers);
    const auto rows_of = [&](Count width) {
      return memory_.allocate(product(most_rows, bytes(width)));
    };
    residual_ = rows_of(model_.hidden);
    normed_ = rows_of(model_.hidden);
    qkv_ = rows_of(model_.qkv_width());
    attended_ = rows_of(attention_width_);
    projected_ = rows_of(model_.hidden);
    gate_up_ = rows_of(2 * model_.intermediate);
    gated_ = rows_of(model_.intermediate);
    logits_ = memory_.allocate(product(batch_, bytes(model_.vocabulary)));
  }

  [[nodiscard]] Count bytes(Count values) const {
    return row_bytes(precision_.activations, values);
  }

  [[nodiscard]] Op op(const Pass& pass, const std::string& name, std::string kind,
                      Task task) const {
    return {pass.name + '.' + name, std::move(kind), precision_, {std::move(task)}, 0, where_};
  }

  [[nodiscard]] Task append_task(const Pass& pass) const {
    const Count token_bytes = row_bytes(precision_.kv, model_.head_dim);
    const auto first_new = [&](const Tensor& cache) {
      return Tensor{cache.base + pass.past * token_bytes, cache.per_layer,
                    pass.tokens * token_bytes};
    };
    return {KvAppendTask{batch_, pass.tokens, model_.kv_heads, model_.head_dim, model_.qkv_width(),
                         context_},
            {qkv_.offset(bytes(attention_width_)), first_new(keys_), first_new(values_)}};
  }

  [[nodiscard]] Task attention_task(const Pass& pass) const {
    return {AttentionTask{.batch = batch_,
                          .heads = model_.heads,
                          .kv_heads = model_.kv_heads,
                          .head_dim = model_.head_dim,
                          .q_len = pass.tokens,
                          .kv_len = pass.past + pass.tokens,
                          .kv_growth = pass.steps > 1 ? pass.tokens : 0,
                          .kv_capacity = context_,
                          .query_pitch = model_.qkv_width(),
                          .causal = true},
            {qkv_, keys_, values_, attended_}};
  }

  [[nodiscard]] Op fused_layer(const Pass& pass) const {
    const LayerTask task{std::get<AttentionTask>(attention_task(pass).shape), model_.hidden,
                         model_.intermediate};
    return op(pass, "layer", "layer",
              {task,
               {residual_, attention_gain_, qkv_weights_, keys_, values_, output_weights_,
                ffn_gain_, gate_up_weights_, down_weights_}});
  }

  [[nodiscard]] OpGraph layer(const Pass& pass) const {
    const Count rows = batch_ * pass.tokens;
    const Count hidden = model_.hidden;
    const Count inner = model_.intermediate;
    const Count qkv_width = model_.qkv_width();
    OpGraph graph;
    using After = std::vector<OpGraph::Id>;
    const auto add = [&](const char* name, const char* kind, Task task, const After& after) {
      return graph.add(op(pass, name, kind, std::move(task)), after);
    };
    const auto project = [&](const char* name, Count n, Count k, std::vector<Tensor> tensors,
                             OpGraph::Id after) {
      return add(name, "matmul", {MatmulTask{{rows, n, k}}, std::move(tensors)}, {after});
    };
    const auto norm = [&](const char* name, const Tensor& gain, const After& after) {
      const RowTask task{VectorFunction::rms_norm, rows, hidden, hidden, hidden};
      return add(name, "norm", {task, {normed_, residual_, gain}}, after);
    };
    const auto add_residual = [&](const char* name, const After& after) {
      const RowTask task{VectorFunction::add, rows, hidden, hidden, hidden};
      return add(name, "elementwise", {task, {residual_, residual_, projected_}}, after);
    };

    const auto attention_norm = norm("attention_norm", attention_gain_, {});
    const auto qkv =
        project("qkv", qkv_width, hidden, {normed_, qkv_weights_, qkv_}, attention_norm);
    const RowTask rotate{VectorFunction::rope, rows, qkv_width - model_.kv_heads * model_.head_dim,
                         qkv_width, qkv_width};
    const auto rope = add("rope", "rope", {rotate, {qkv_, qkv_}}, {qkv});
    const auto append = add("kv_append", "kv_append", append_task(pass), {rope});
    const auto attention = add("attention", "attention", attention_task(pass), {rope, append});
    if (fusion_ != Fusion::none) {
      const auto add_projection = [&](const char* name, const Tensor& input, const Tensor& weights,
                                      Count k, OpGraph::Id after) {
        return add(name, "matmul",
                   {MatmulTask{{rows, hidden, k}, 1, VectorFunction::add},
                    {input, weights, residual_, residual_}},
                   {after});
      };
      const auto normed = norm("ffn_norm", ffn_gain_,
                               {add_projection("attention_out", attended_, output_weights_,
                                               attention_width_, attention)});
      const MatmulTask gate_up{{rows, 2 * inner, hidden}, 1, VectorFunction::swiglu};
      add_projection(
          "down", gated_, down_weights_, inner,
          add("gate_up", "matmul", {gate_up, {normed_, gate_up_weights_, gated_}}, {normed}));
      return graph;
    }
    const auto output = project("attention_out", hidden, attention_width_,
                                {attended_, output_weights_, projected_}, attention);
    const auto attention_sum = add_residual("attention_add", {output});
    const auto ffn_norm = norm("ffn_norm", ffn_gain_, {attention_sum});
    const auto gate_up =
        project("gate_up", 2 * inner, hidden, {normed_, gate_up_weights_, gate_up_}, ffn_norm);
    const RowTask gate{VectorFunction::swiglu, rows, inner, 2 * inner, inner};
    const auto swiglu = add("swiglu", "swiglu",
                            {gate, {gated_, gate_up_, gate_up_.offset(bytes(inner))}}, {gate_up});
    const auto down = project("down", hidden, inner, {gated_, down_weights_, projected_}, swiglu);
    add_residual("ffn_add", {attention_sum, down});
    return graph;
  }

  /// Only the last token of each sequence needs its logits.
  [[nodiscard]] std::vector<Op> head(const Pass& pass) const {
    const Count hidden = model_.hidden;
    const Tensor last_token = residual_.offset((pass.tokens - 1) * bytes(hidden));
    const RowTask norm{VectorFunction::rms_norm, batch_, hidden, pass.tokens * hidden, hidden};
    const MatmulTask project{{batch_, model_.vocabulary, hidden}};
    return {op(pass, "final_norm", "norm", {norm, {normed_, last_token, final_gain_}}),
            op(pass, "lm_head", "matmul", {project, {normed_, head_weights_, logits_}})};
  }

  Model model_;
  Count batch_;
  Fusion fusion_;
  Precision precision_;
  Location where_;
  Count context_;
  Count attention_width_;
  Allocator memory_;
  Tensor table_, qkv_weights_, output_weights_, gate_up_weights_, down_weights_, head_weights_;
  Tensor attention_gain_, ffn_gain_, final_gain_;
  Tensor keys_, values_;
  Tensor residual_, normed_, qkv_, attended_, projected_, gate_up_, gated_, logits_;
};

}  // namespace

Workload build_llm(const Model& model, const LlmRequest& request, const Precision& precision,
                   const Location& where) {
  const LlmBuilder builder(model, request, precision, where);
  Workload workload;
  workload.phases.push_back(
      builder.phase({"prefill", request.prompt_tokens, request.cached_tokens, 1}));
  if (request.output_tokens > 1) {
    workload.phases.push_back(builder.phase(
        {"decode", 1, request.cached_tokens + request.prompt_tokens, request.output_tokens - 1}));
  }
  workload.memory_bytes = builder.memory_bytes();
  workload.llm = {
      model.parameters(),
      tile_bytes(precision.kv, product(2, model.layers, model.kv_heads), model.head_dim),
      request.batch, request.output_tokens};
  return workload;
}

}  // namespace xsim
