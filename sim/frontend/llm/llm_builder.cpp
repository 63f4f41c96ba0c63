#include "sim/frontend/llm/llm_builder.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/frontend/llm/blocks.hpp"
#include "sim/frontend/precision.hpp"

namespace xsim {
namespace {

using Place = Stage::Place;

/// The alike blocks of one half of the layers.
struct Group {
  std::unique_ptr<Block> block;
  /// Tells its ops from those of another group of that half.
  std::string name;
};

/// The dtypes from the final norm on. A head that is not quantised does not compute in 8 bits.
Precision head_precision(const LlmRequest& request, Precision precision) {
  precision.weights = request.head_dtype.value_or(unquantised_weights(precision));
  if (is_quantised(precision.activations) && !is_quantised(precision.weights))
    precision.activations = precision.weights;
  return precision;
}

class LlmBuilder {
 public:
  LlmBuilder(const Model& model, const LlmRequest& request, const Precision& precision,
             const Location& where)
      : shard_(model, request, precision, where),
        model_(shard_.model),
        request_(shard_.request),
        head_precision_(head_precision(request, precision)),
        vocabulary_(ceil_div(model.vocabulary, request.tensor_parallel)) {
    allocate_ends();
    const Count sliding = model.window < shard_.context() ? model.sliding_layers() : 0;
    const Count full = model.layers - sliding;
    if (full > 0)
      groups_.push_back({model.is_latent() ? make_latent_attention(shard_, full)
                                           : make_attention(shard_, full, 0),
                         sliding > 0 ? "full." : ""});
    if (sliding > 0)
      groups_.push_back(
          {make_attention(shard_, sliding, model.window), full > 0 ? "sliding." : ""});
    const Count sparse = model.expert_layers();
    const Count dense = model.layers - sparse;
    if (dense > 0) groups_.push_back({make_dense_ffn(shard_, dense), sparse > 0 ? "dense." : ""});
    if (sparse > 0) groups_.push_back({make_experts(shard_, sparse), dense > 0 ? "moe." : ""});
  }

  [[nodiscard]] Count memory_bytes() const { return shard_.used(); }

  [[nodiscard]] Phase phase(const Pass& pass) const {
    Phase result{{embedding(pass)}, pass.steps, pass.name};
    std::ranges::move(layers(pass), std::back_inserter(result.stages));
    if (request_.pipeline_parallel > 1) {
      LayerWriter between(shard_, pass);
      between.exchange("stage_send",
                       {CollectiveTask::Kind::send, product(between.rows, model_.hidden), 2},
                       shard_.residual);
      result.stages.push_back({between.ops, request_.pipeline_parallel - 1, Place::between});
    }
    result.stages.push_back(head(pass));
    return result;
  }

  [[nodiscard]] LlmFacts facts(const Pass& last, const Parallelism& split) const {
    LlmFacts facts{{model_.parameters(), model_.active_parameters()},
                   request_.batch,
                   request_.output_tokens,
                   shard_.precision,
                   head_precision_.weights};
    for (const Group& group : groups_) group.block->count(last, facts);
    facts.kv_bytes = product(facts.kv_bytes / shard_.batch, request_.batch, split.tensor);
    facts.expert_bytes_per_step = product(facts.expert_bytes_per_step, split.copies());
    const Count first = shard_.held(Shard::first_weights);
    const Count end = shard_.held(Shard::last_weights);
    facts.weight_bytes = product(shard_.held(Shard::layer_weights) + first + end, split.tensor);
    facts.activation_bytes = product(shard_.held(Shard::activations), split.chips());
    const Count in_layers = checked_add(shard_.held(Shard::layer_weights),
                                        product(shard_.held(Shard::cache), split.micro_batches));
    facts.memory_bytes_per_chip =
        scaled(in_layers, ceil_div(model_.layers, split.pipeline), model_.layers) +
        (split.pipeline > 1 ? std::max(first, end) : first + end) + shard_.held(Shard::activations);
    return facts;
  }

 private:
  void allocate_ends() {
    const Count hidden = model_.hidden;
    const Count width = model_.embedding_width;
    check_row_length(head_precision_.weights, "hidden_size", hidden);
    check_row_length(head_precision_.weights, "word_embed_proj_dim", width);
    const auto linear = [&](Shard::Use use, Count n, Count k, bool has_bias = false) {
      return shard_.linear(use, head_precision_, n, k, 1, has_bias);
    };
    const auto rows_in_head = [&](Count values) {
      return shard_.allocate(Shard::activations,
                             tile_bytes(head_precision_.activations, shard_.batch, values));
    };
    table_ = linear(Shard::first_weights, vocabulary_, width);
    if (model_.position_rows() > 0)
      positions_ = shard_.allocate(Shard::first_weights,
                                   product(model_.position_rows(), shard_.bytes(hidden)));
    if (model_.norms_embedding) embedding_gain_ = shard_.gain(Shard::first_weights);
    if (width != hidden) {
      widen_ = linear(Shard::first_weights, hidden, width);
      narrow_ = linear(Shard::last_weights, width, hidden);
      narrowed_ = rows_in_head(width);
    }
    if (model_.has_final_norm) final_gain_ = shard_.gain(Shard::last_weights);
    // The ends of a pipeline cannot share a table.
    const bool shares_table = model_.tied_embeddings && request_.pipeline_parallel == 1;
    head_ = model_.is_encoder ? linear(Shard::last_weights, hidden, hidden, true)
            : shares_table    ? table_
                              : linear(Shard::last_weights, vocabulary_, width);
    logits_ = rows_in_head(product(request_.tensor_parallel, head_.n));
    if (head_precision_.activations != shard_.precision.activations)
      converted_ = rows_in_head(hidden);
  }

  [[nodiscard]] Stage embedding(const Pass& pass) const {
    LayerWriter first(shard_, pass);
    const Tensor& output = widen_ ? shard_.normed : shard_.residual;
    first
        .add("embedding", "embedding",
             {EmbeddingTask{first.rows, vocabulary_, table_.k}, {table_.weights, output}})
        .precision.weights = table_.dtype;
    first.exchange(
        "embedding_all_reduce",
        {CollectiveTask::Kind::all_reduce, product(first.rows, table_.k), request_.tensor_parallel},
        output);
    if (widen_) first.project("project_in", *widen_, output, shard_.residual);
    if (model_.position_rows() > 0) first.add_to_residual("positions", positions_);
    if (model_.norms_embedding)
      first.norm("embedding_norm", embedding_gain_, shard_.residual, shard_.residual);
    return {first.ops, 1, Place::first};
  }

  /// Where the layers differ, each kind of block runs for all that have it, one after another.
  [[nodiscard]] std::vector<Stage> layers(const Pass& pass) const {
    if (request_.fusion == Fusion::layer && pass.tokens == 1) return {fused_layers(pass)};
    std::vector<Stage> stages;
    for (const Group& group : groups_)
      std::ranges::move(group.block->stages(pass, group.name), std::back_inserter(stages));
    if (stages.size() > 2) return stages;
    std::ranges::move(stages[1].ops, std::back_inserter(stages[0].ops));
    return {stages[0]};
  }

  [[nodiscard]] Stage fused_layers(const Pass& pass) const {
    LayerTask task{.attention = {}, .hidden = model_.hidden};
    std::vector<Tensor> tensors{shard_.residual};
    for (const Group& group : groups_) group.block->fuse(pass, task, tensors);
    LayerWriter layer(shard_, pass);
    layer.add("layer", "layer", {task, tensors});
    return {layer.ops, model_.layers};
  }

  /// Only one token of each sequence needs its logits.
  [[nodiscard]] Stage head(const Pass& pass) const {
    LayerWriter last(shard_, pass);
    last.rows = shard_.batch;
    Tensor input = shard_.residual;
    if (model_.has_final_norm) {
      last.norm("final_norm", final_gain_,
                input.offset((pass.tokens - 1) * shard_.bytes(model_.hidden)), shard_.normed);
      std::get<RowTask>(last.ops.back().tasks.front().shape).input_pitch *= pass.tokens;
      input = shard_.normed;
    }
    last.precision = head_precision_;
    if (converted_) {
      last.add("head_convert", "elementwise",
               {ConversionTask{last.rows, model_.hidden, shard_.precision.activations},
                {input, *converted_}});
      input = *converted_;
    }
    if (narrow_) {
      last.project("project_out", *narrow_, input, narrowed_);
      input = narrowed_;
    }
    last.project(model_.is_encoder ? "pooler" : "lm_head", head_, input, logits_);
    const Count chips = model_.is_encoder ? 1 : request_.tensor_parallel;
    last.exchange("logits_all_gather",
                  {CollectiveTask::Kind::all_gather, product(last.rows, vocabulary_, chips), chips},
                  logits_);
    return {last.ops, 1, Place::last};
  }

  Shard shard_;
  const Model& model_;
  const LlmRequest& request_;
  Precision head_precision_;
  /// This chip's share.
  Count vocabulary_;
  std::vector<Group> groups_;
  Linear table_, head_;
  std::optional<Linear> widen_, narrow_;
  Tensor positions_, embedding_gain_, final_gain_, narrowed_, logits_;
  /// The head's input, if its dtype is not the layers'.
  std::optional<Tensor> converted_;
};

Parallelism parallelism_of(const Model& model, const LlmRequest& request) {
  const Count stages = request.pipeline_parallel;
  if (stages > model.layers)
    throw ValueError(fmt::format("pipeline_parallel, {}, is more than the model's {} layers",
                                 stages, model.layers));
  if (request.micro_batches > stages)
    throw ValueError("micro_batches must be at most pipeline_parallel");
  const Count largest =
      ceil_div(request.batch, request.micro_batches > 0 ? request.micro_batches : stages);
  const Count parts = ceil_div(request.batch, largest);
  return {request.tensor_parallel, stages, parts,
          real(ceil_div(model.layers, stages)) / real(model.layers)};
}

/// Sets the tokens to make, and returns what the user should be told of the request.
std::vector<std::string> settle(const Model& model, LlmRequest& request) {
  constexpr Count usual_output_tokens = 128;
  std::vector<std::string> warnings;
  if (model.is_encoder) {
    if (request.cached_tokens > 0) throw ValueError("cached_tokens: an encoder has no KV cache");
    if (request.output_tokens > 1)
      warnings.emplace_back("an encoder makes one pass, so output_tokens is ignored");
    request.output_tokens = 1;
  }
  if (request.output_tokens == 0) request.output_tokens = usual_output_tokens;
  const Count context = request.cached_tokens + request.prompt_tokens + request.output_tokens - 1;
  if (model.positions == Model::Positions::learned && context > model.most_positions)
    warnings.push_back(fmt::format(
        "the model has {} positions and the request {} tokens; it is timed as if it had enough",
        model.most_positions, context));
  return warnings;
}

}  // namespace

Workload build_llm(const Model& model, LlmRequest request, const Precision& precision,
                   const Location& where) {
  Workload workload;
  workload.warnings = settle(model, request);
  if (model.quantization && !is_blocked(precision.weights) &&
      info(precision.weights).block_bytes > 1) {
    workload.warnings.push_back(fmt::format(
        "the model has a quantization_config, and its weights are timed as {}; set --weight-dtype",
        info(precision.weights).name));
  }
  workload.parallelism = parallelism_of(model, request);
  request.micro_batches = workload.parallelism.micro_batches;
  if (request.batch % request.micro_batches != 0)
    workload.notes.emplace_back("the last micro-batch is smaller, and is timed as a full one");
  const LlmBuilder builder(model, request, precision, where);
  std::vector<Pass> passes{{"prefill", request.prompt_tokens, request.cached_tokens, 1}};
  if (request.output_tokens > 1)
    passes.push_back(
        {"decode", 1, request.cached_tokens + request.prompt_tokens, request.output_tokens - 1});
  for (const Pass& pass : passes) workload.phases.push_back(builder.phase(pass));
  workload.memory_bytes = builder.memory_bytes();
  workload.llm = builder.facts(passes.back(), workload.parallelism);
  return workload;
}

}  // namespace xsim
