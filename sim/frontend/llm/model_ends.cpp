#include "sim/frontend/llm/model_ends.hpp"

#include "sim/ops/convert/convert.hpp"
#include "sim/ops/embedding/embedding.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

constexpr LayerSet at_first{1, 0, PipelinePlace::first};
constexpr LayerSet at_last{1, 0, PipelinePlace::last};

Size vocabulary_of(const Model& model, ModelAxis::Split split) {
  return Size(ModelAxis{"tokens", model.vocabulary, split});
}

}  // namespace

ModelInput::ModelInput(ModelTensors& tensors, const Linear* shared_table) : tensors_(tensors) {
  const Model& model = tensors.model;
  if (model.is_encoder && model.fixed_tokens() > 0) {
    declare_convolutions(tensors);
  } else if (shared_table != nullptr) {
    table_ = *shared_table;
  } else {
    table_ = tensors.linear(
        "embedding", {{MatrixRole::embedding, vocabulary_of(model, ModelAxis::Split::padded)}},
        model.embedding_width, at_first);
  }
  if (model.position_rows() > 0)
    positions_ = tensors.gains("positions", {model.position_rows(), model.hidden}, at_first);
  if (model.positions == Model::Positions::relative)
    tensors.gains("position_biases", {model.position_buckets, tensors.heads}, at_first);
  if (model.norms_embedding) gain_ = tensors.norm_gains("embedding_gain", at_first);
  if (model.embedding_width != model.hidden)
    widen_ = tensors.linear("project_in", {{MatrixRole::embedding, model.hidden}},
                            model.embedding_width, at_first);
  if (model.layer_input_width > 0) declare_layer_inputs(tensors);
}

void ModelInput::declare_layer_inputs(ModelTensors& tensors) {
  const Model& model = tensors.model;
  const Count width = product(model.layers, model.layer_input_width);
  layer_inputs_ = {tensors.linear("layer_embedding",
                                  {{MatrixRole::layer_embedding, model.layer_input_vocabulary}},
                                  width, at_first),
                   tensors.linear("layer_projection", {{MatrixRole::layer_projection, width}},
                                  model.hidden, at_first),
                   tensors.gains("layer_projection_gain", {model.layer_input_width}, at_first),
                   tensors.per_token("layer_projections", width)};
  tensors.layer_inputs = tensors.per_token("layer_inputs", width);
}

void ModelInput::add_layer_inputs(LayerWriter& first, const LayerInputs& inputs) const {
  const Model& model = tensors_.model;
  const Linear::Part& table = inputs.table.parts.front();
  const Count width = inputs.table.k.whole();
  const TensorRef& result = tensors_.layer_inputs;
  first
      .add(
          "layer_embedding", "embedding",
          {EmbeddingTask{first.rows, model.layer_input_vocabulary, width}, {table.weights, result}})
      .precision.weights = table.format.weights;
  first.project("layer_projection", inputs.projection, tensors_.residual, inputs.projected);
  first.add("layer_projection_norm", "norm",
            {dense_rows(VectorFunction::rms_norm, product(first.rows, model.layers),
                        model.layer_input_width),
             {inputs.projected, inputs.projected, inputs.gain}});
  first.add(
      "layer_projection_add", "elementwise",
      {dense_rows(VectorFunction::add, first.rows, width), {result, result, inputs.projected}});
}

void ModelInput::declare_convolutions(ModelTensors& tensors) {
  const Model& model = tensors.model;
  const auto add = [&](const char* name, const ImageWindow& window, bool has_bias,
                       const TensorRef& input, const TensorRef& output,
                       std::optional<VectorFunction> epilogue) {
    const Linear filters = tensors.linear(name, {{MatrixRole::other, model.hidden, has_bias}},
                                          product(window.taps(), window.channels), at_first);
    convolutions_.push_back({name, window, filters, input, output, epilogue});
  };
  if (model.patch > 0) {
    const Slide side{model.image_size, model.patch, model.patch};
    const ImageWindow patches{tensors.batch, model.image_channels, side, side};
    add("patch_embedding", patches, model.has_patch_bias,
        tensors.activations("images", {patches.pixels(), patches.channels}), tensors.residual, {});
    tensors.gains("class_token", {model.hidden}, at_first);
    return;
  }
  const Count frames = 2 * model.source_positions;
  const TensorRef between = tensors.activations("frames", {tensors.batch, frames, model.hidden});
  add("conv1", {tensors.batch, model.mel_bins, {}, {frames, 3, 1, 1, 1, 1}}, true,
      tensors.activations("spectrogram", {tensors.batch, frames, model.mel_bins}), between,
      VectorFunction::gelu);
  add("conv2", {tensors.batch, model.hidden, {}, {frames, 3, 2, 1, 1, 1}}, true, between,
      tensors.residual, VectorFunction::gelu);
}

std::vector<Op> ModelInput::ops(const Pass& pass, const std::string& prefix) const {
  const Model& model = tensors_.model;
  LayerWriter first(tensors_, pass, prefix);
  for (const Convolution& each : convolutions_) {
    const MatmulTask task{
        .shape = {each.window.outputs()},
        .epilogue = each.epilogue,
        .window = each.window.is_pointwise() ? std::nullopt : std::optional(each.window)};
    first
        .multiply(each.name, each.filters, each.filters.parts.front(), task, each.input,
                  each.output)
        .kind = "conv";
  }
  const TensorRef& output = widen_ ? tensors_.normed : tensors_.residual;
  for (const Linear::Part& table : table_.parts) {
    const EmbeddingTask task{.tokens = first.rows, .hidden = model.embedding_width};
    first
        .add("embedding", "embedding",
             Task{task, {table.weights, output}}.with(&EmbeddingTask::vocabulary, table.n))
        .precision.weights = table.format.weights;
    first.needs_exchange("embedding_all_reduce", Exchange::Of::partial_sums);
  }
  if (widen_) first.project("project_in", *widen_, output, tensors_.residual);
  if (model.position_rows() > 0) first.add_to_residual("positions", positions_);
  if (model.norms_embedding)
    first.norm("embedding_norm", gain_, tensors_.residual, tensors_.residual);
  if (layer_inputs_) add_layer_inputs(first, *layer_inputs_);
  return first.ops;
}

ModelHead::ModelHead(ModelTensors& tensors, const Linear& table)
    : tensors_(tensors), precision_(tensors.precision) {
  using enum Model::Head;
  const Model& model = tensors.model;
  const Count width = model.embedding_width;
  const bool is_tied = model.head == logits && model.tied_embeddings;
  precision_.weights =
      tensors.formats.of(is_tied ? MatrixRole::embedding : MatrixRole::head, 0).weights;
  // A head that is not quantised does not compute in 8 bits.
  if (is_quantised(precision_.activations) && !is_quantised(precision_.weights))
    precision_.activations = precision_.weights;
  if (model.has_final_norm) gain_ = tensors.norm_gains("final_gain", at_last);
  // The head's biases have its own activations' dtype.
  const Precision of_layers = std::exchange(tensors.precision, precision_);
  const auto linear = [&](const char* name, const Size& n, Count k, bool has_bias) {
    return tensors.linear(name, {{MatrixRole::head, n, has_bias}}, k, at_last, tensors.batch);
  };
  const auto rows_of = [&](const char* name, const Size& values) {
    return tensors.add({name, {tensors.batch, values}, precision_.activations});
  };
  if (width != model.hidden) {
    narrow_ = linear("project_out", width, model.hidden, false);
    narrowed_ = rows_of("narrowed", width);
  }
  if (is_tied) {
    head_ = table;
    Linear::Part& part = head_->parts.front();
    if (model.has_head_bias) part.bias = tensors.gains("lm_head_bias", {table.n}, at_last);
  } else if (model.head == pooler) {
    head_ = linear("pooler", model.hidden, model.hidden, true);
  } else if (model.head != none) {
    head_ = linear(model.head == score ? "score" : "lm_head",
                   model.head == score ? Size(model.labels) : table.n, width, model.has_head_bias);
  }
  tensors.precision = of_layers;
  result_ =
      rows_of("logits", model.head == logits ? vocabulary_of(model, ModelAxis::Split::gathered)
                        : head_              ? head_->n
                                             : Size(model.hidden));
  if (head_ && precision_.activations != of_layers.activations)
    converted_ = rows_of("converted", model.hidden);
}

std::vector<Op> ModelHead::ops(const Pass& pass) const {
  const Model& model = tensors_.model;
  LayerWriter last(tensors_, pass);
  TensorRef input = tensors_.residual;
  if (!head_) {
    // The result is every token's, of which an embedding model takes one or the mean.
    if (model.has_final_norm) last.norm("final_norm", gain_, input, input);
    last.add("pool", "embedding",
             {EmbeddingTask{tensors_.batch, last.rows, model.hidden, true}, {input, result_}});
    return last.ops;
  }
  last.rows = tensors_.batch;
  if (model.has_final_norm) {
    last.norm("final_norm", gain_, input.plus(tensors_.bytes(model.hidden) * (pass.tokens - 1)),
              tensors_.normed);
    last.ops.back().tasks.front().shape.as<RowTask>()->input_pitch *= pass.tokens;
    input = tensors_.normed;
  }
  last.precision = precision_;
  if (converted_) {
    last.add("head_convert", "elementwise",
             {ConversionTask{last.rows, model.hidden, tensors_.precision.activations},
              {input, *converted_}});
    input = *converted_;
  }
  if (narrow_) {
    last.project("project_out", *narrow_, input, narrowed_);
    input = narrowed_;
  }
  const bool has_logits = model.head == Model::Head::logits;
  last.project(has_logits                         ? "lm_head"
               : model.head == Model::Head::score ? "score"
                                                  : "pooler",
               *head_, input, result_);
  if (has_logits) last.needs_exchange("logits_all_gather", Exchange::Of::slices);
  return last.ops;
}

}  // namespace xsim
