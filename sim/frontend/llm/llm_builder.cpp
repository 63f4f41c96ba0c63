#include "sim/frontend/llm/llm_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/compile/layout.hpp"
#include "sim/compile/sharding.hpp"
#include "sim/frontend/llm/layer_stack.hpp"
#include "sim/frontend/llm/llm_sizes.hpp"
#include "sim/frontend/llm/model_ends.hpp"

namespace xsim {
namespace {

/// An encoder-decoder's encoder, which runs at the start of the prefill.
class Encoder {
 public:
  Encoder(const ModelTensors& decoder, const ModelInput& decoder_input, const LlmRequest& request,
          StorageList& storages, Inventory& inventory)
      : model_(decoder.model.encoder()),
        formats_(decoder.formats.of_encoder()),
        tensors_(model_, request, formats_, decoder.where, storages, inventory),
        input_(tensors_, &decoder_input.table()),
        layers_(tensors_, prefix) {
    if (model_.has_final_norm) gain_ = tensors_.norm_gains("encoder_final_gain", {});
  }

  [[nodiscard]] LayerStack::Source result() const {
    return {tensors_.residual, tensors_.request.prompt_tokens};
  }

  /// Returns the order of the stages that it adds.
  std::vector<LayerLoop> add_to(Phase& phase) const {
    const Pass pass{phase.name, tensors_.request.prompt_tokens};
    std::ranges::move(input_.ops(pass, prefix), std::back_inserter(phase.stages.front().ops));
    std::vector<LayerLoop> order = layers_.add_stages(pass, phase);
    if (!model_.has_final_norm) return order;
    LayerWriter last(tensors_, pass, prefix);
    last.norm("final_norm", gain_, tensors_.residual, tensors_.residual);
    order.push_back({1, {phase.stages.size()}});
    phase.stages.push_back({last.ops});
    return order;
  }

 private:
  static constexpr const char* prefix = "encoder.";

  Model model_;
  ModelFormats formats_;
  ModelTensors tensors_;
  ModelInput input_;
  LayerStack layers_;
  TensorRef gain_;
};

/// The prompt of an encoder-decoder goes to its encoder, and the decoder starts from one token.
LlmRequest decoder_request(const Model& model, LlmRequest request) {
  if (model.encoder_layers > 0) request.prompt_tokens = 1;
  return request;
}

class LlmBuilder {
 public:
  LlmBuilder(const Model& model, const LlmRequest& request, const ModelFormats& formats,
             const Location& where, StorageList& storages)
      : tensors_(model, decoder_request(model, request), formats, where, storages, inventory_),
        input_(tensors_),
        head_(tensors_, input_.table()),
        encoder_(make_encoder(request, storages)),
        layers_(tensors_, "", encoder_ ? std::optional(encoder_->result()) : std::nullopt) {}

  [[nodiscard]] std::vector<Phase> phases() const {
    const LlmRequest& request = tensors_.request;
    std::vector<Phase> all{
        phase({"prefill", request.prompt_tokens, request.cached_tokens, 1}, encoder_.get())};
    if (request.output_tokens > 1)
      all.push_back(phase(
          {"decode", 1, request.cached_tokens + request.prompt_tokens, request.output_tokens - 1},
          nullptr));
    return all;
  }

  /// The model's figures that do not depend on sharding.
  [[nodiscard]] LlmFacts facts() const {
    LlmFacts facts{{inventory_.parameters, inventory_.parameters - inventory_.skipped_parameters},
                   tensors_.request.batch,
                   tensors_.request.output_tokens,
                   tensors_.precision,
                   head_.dtype(),
                   inventory_.pruned_bytes,
                   tensors_.model.generates()};
    layers_.add_kept_bytes(facts);
    facts.weights = inventory_.weights;
    const auto in_layers = [](const WeightPart& part) {
      return part.part.ends_with("embedding") || part.part == "head" || part.layers == 0
                 ? 0
                 : part.bytes;
    };
    facts.precision.weights = parse_dtype(std::ranges::max(facts.weights, {}, in_layers).dtype);
    return facts;
  }
  [[nodiscard]] const std::set<std::string>& notes() const { return inventory_.notes; }

 private:
  std::unique_ptr<Encoder> make_encoder(LlmRequest request, StorageList& storages) {
    if (tensors_.model.encoder_layers == 0) return nullptr;
    request.output_tokens = 1;
    return std::make_unique<Encoder>(tensors_, input_, request, storages, inventory_);
  }

  [[nodiscard]] Phase phase(const Pass& pass, const Encoder* encoder) const {
    Phase result{{{input_.ops(pass, ""), 1, PipelinePlace::first}}, pass.steps, pass.name};
    std::vector<LayerLoop> order;
    if (encoder != nullptr) order = encoder->add_to(result);
    std::ranges::move(layers_.add_stages(pass, result), std::back_inserter(order));
    if (result.stages.size() > 2) result.interleaving = std::move(order);
    result.stages.push_back({head_.ops(pass), 1, PipelinePlace::last});
    return result;
  }

  Inventory inventory_;
  ModelTensors tensors_;
  ModelInput input_;
  ModelHead head_;
  std::unique_ptr<Encoder> encoder_;
  LayerStack layers_;
};

void check_expert_parallel(const Model& model, const LlmRequest& request) {
  const Count chips = request.expert_parallel;
  const Count tensor = request.tensor_parallel;
  const auto require = [&](bool holds, const std::string& rule) {
    if (!holds) throw ValueError(fmt::format("expert_parallel, {}, {}", chips, rule));
  };
  if (chips == 1) return;
  require(model.has(Model::Ffn::experts), "needs a model with experts");
  require(model.experts % chips == 0,
          fmt::format("must divide the model's {} experts", model.experts));
  require(tensor * request.data_parallel % chips == 0,
          fmt::format("must divide tensor_parallel x data_parallel, {}, since it adds no chips; "
                      "raise one of those",
                      tensor * request.data_parallel));
  require(tensor % chips == 0 || chips % tensor == 0,
          fmt::format("must divide tensor_parallel, {}, or be a multiple of it", tensor));
}

Parallelism parallelism_of(const Model& model, const LlmRequest& request) {
  check_expert_parallel(model, request);
  const Count stages = request.pipeline_parallel;
  if (stages > model.layers)
    throw ValueError(fmt::format("pipeline_parallel, {}, is more than the model's {} layers",
                                 stages, model.layers));
  if (stages > 1 && model.encoder_layers > 0)
    throw ValueError("pipeline_parallel: an encoder-decoder has no pipeline");
  if (request.micro_batches > stages)
    throw ValueError("micro_batches must be at most pipeline_parallel");
  const Count batch = ceil_div(request.batch, request.data_parallel);
  const Count largest = ceil_div(batch, request.micro_batches > 0 ? request.micro_batches : stages);
  return {request.tensor_parallel,  stages,
          ceil_div(batch, largest), real(ceil_div(model.layers, stages)) / real(model.layers),
          request.data_parallel,    model.layers};
}

/// Resolves the numbers of tokens, and returns warnings about the request.
std::vector<std::string> settle(const Model& model, LlmRequest& request) {
  std::vector<std::string> warnings;
  if (const Count fixed = model.fixed_tokens(); fixed > 0) {
    if (request.prompt_tokens > 0 && request.prompt_tokens != fixed)
      warnings.push_back(
          fmt::format("the model's input is always {} tokens, so prompt_tokens is ignored", fixed));
    request.prompt_tokens = fixed;
  }
  if (request.prompt_tokens == 0) request.prompt_tokens = usual_prompt_tokens;
  if (request.cached_tokens > 0 && model.encoder_layers > 0)
    throw ValueError("cached_tokens: an encoder has no KV cache");
  if (!model.generates()) {
    const std::string kind = model.is_encoder ? "an encoder" : "a model that does not generate";
    if (request.cached_tokens > 0) throw ValueError("cached_tokens: " + kind + " has no KV cache");
    if (request.output_tokens > 1)
      warnings.push_back(kind + " makes one pass, so output_tokens is ignored");
    request.output_tokens = 1;
  }
  if (request.output_tokens == 0) request.output_tokens = usual_output_tokens;
  const Count context = request.cached_tokens + decoder_request(model, request).prompt_tokens +
                        request.output_tokens - 1;
  add_once(warnings, model.position_warning(context));
  return warnings;
}

/// The fusion pass sees only ops, and cannot say which part of the model is in its way.
void check_layer_fusion(const Model& model, const LlmRequest& request) {
  const auto refuse_if = [](bool applies, const char* part) {
    if (applies)
      throw ValueError(fmt::format(
          "fusion: layer needs a model like Llama, and this one has {}; take epilogues", part));
  };
  refuse_if(model.has(Model::Mixer::recurrent), "recurrent layers");
  refuse_if(model.encoder_layers > 0, "an encoder");
  // Only decode steps are fused.
  if (request.output_tokens == 1) return;
  refuse_if(model.has(Model::Ffn::experts), "experts");
  refuse_if(model.is_latent(), "latent attention");
  refuse_if(model.has_attention_bias || model.has_qkv_bias || model.has_mlp_bias,
            "biases in its projections");
  refuse_if(model.norms_heads, "a norm for each head");
  refuse_if(model.norms_outputs, "norms after its blocks");
  refuse_if(model.norm != Model::Norm::rms, "layer norms");
  refuse_if(model.activation != Model::Activation::gated, "no gate in its feed-forward blocks");
  refuse_if(model.positions != Model::Positions::rotary, "no rotary positions");
  refuse_if(model.has_sinks, "attention sinks");
}

/// Warnings that need the model's figures.
void check_against_model(const Model& model, const LlmRequest& request,
                         const PrecisionChoice& stated, Workload& workload) {
  const LlmFacts& facts = *workload.llm;
  if (stated.kv && !model.has(Model::Mixer::full) && !model.has(Model::Mixer::local))
    workload.warnings.emplace_back(
        "kv_dtype has no effect, since no layer attends; a state takes llm.state_dtype");
  if (request.routing_skew > 0 && facts.active_parameters == facts.parameters)
    workload.warnings.emplace_back("routing_skew has no effect, since no token skips an expert");
  constexpr double tolerance = 0.002;
  if (model.stored_parameters && std::abs(real(*model.stored_parameters - facts.parameters)) >
                                     tolerance * real(facts.parameters))
    workload.warnings.push_back(fmt::format(
        "the file's tensors have {} values, and the model that xsim builds from its keys {}",
        *model.stored_parameters, facts.parameters));
}

}  // namespace

Workload build_llm(const Model& model, LlmRequest request, const PrecisionChoice& stated,
                   const Location& where) {
  Workload workload;
  workload.warnings = settle(model, request);
  if (request.fusion == Fusion::layer) check_layer_fusion(model, request);
  const ModelFormats formats(model, request, stated);
  workload.notes = model.notes;
  workload.parallelism = parallelism_of(model, request);
  request.micro_batches = workload.parallelism.micro_batches;
  if (request.batch % request.data_parallel != 0)
    workload.notes.emplace_back(
        "data_parallel does not divide the batch, so all replicas are timed as the fullest one");
  if (ceil_div(request.batch, request.data_parallel) % request.micro_batches != 0)
    workload.notes.emplace_back("the last micro-batch is smaller, and is timed as a full one");
  const LlmBuilder builder(model, request, formats, where, workload.storages);
  std::ranges::copy(builder.notes(), std::back_inserter(workload.notes));
  workload.phases = builder.phases();
  TensorGraph graph(workload);
  shard(graph);
  fuse(graph, request.fusion);
  lay_out_tensors(workload);
  workload.llm = builder.facts();
  count_bytes(workload, model.layers, *workload.llm);
  formats.report(workload);
  check_against_model(model, request, stated, workload);
  return workload;
}

}  // namespace xsim
