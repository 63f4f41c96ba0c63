#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/causal_conv/causal_conv.hpp"
#include "sim/ops/linear_attention/linear_attention.hpp"
#include "sim/ops/selective_scan/selective_scan.hpp"

namespace xsim {
namespace {

/// A projection, a short convolution over some of its columns, a scan, and a projection back. The
/// columns are the convolution's, then the output's gates, then any for the scan's decay.
class RecurrentBlock : public Block {
 public:
  [[nodiscard]] std::vector<Stage> stages(const Pass& pass, const std::string& group) const final {
    LayerWriter layer(tensors_, pass, group);
    layer.project("mixer_in", in_, layer.start(norms_), projections_);
    layer.is_per_sequence = true;
    const CausalConvTask conv{.sequences = tensors_.batch,
                              .tokens = pass.tokens,
                              .taps = model_.conv_taps,
                              .has_bias = model_.has_conv_bias};
    layer
        .add("conv", "causal_conv",
             Task{conv, {convolved_, projections_, conv_weights_, conv_state_}}
                 .with(&CausalConvTask::channels, channels_)
                 .with(&CausalConvTask::input_pitch, in_.n))
        .precision.kv = tensors_.precision.activations;
    scan(layer);
    layer.is_per_sequence = false;
    layer.project("mixer_out", out_, scanned_, tensors_.projected);
    layer.finish(norms_);
    return {{layer.ops, layers_}};
  }

  void add_kept_bytes(LlmSizes& sizes) const final {
    const Count of_conv =
        tile_bytes(tensors_.precision.activations, model_.conv_taps - 1, channels_.whole());
    const Count of_scan = tile_bytes(model_.state_dtype, model_.state_size, inner_.whole());
    sizes.state_bytes_per_sequence += product(layers_, checked_add(of_conv, of_scan));
  }

 protected:
  /// `inner` is the width of the scan's output.
  RecurrentBlock(ModelTensors& tensors, const LayerSet& layers, const Size& inner,
                 const Size& channels, const std::vector<MatrixSpec>& decays)
      : tensors_(tensors),
        model_(tensors.model),
        layers_(layers.count),
        inner_(inner),
        channels_(channels),
        norms_(tensors, "mixer", layers, !model_.recurs_beside(layers.first)) {
    std::vector<MatrixSpec> matrices{{MatrixRole::mixer_in, channels, model_.has_mixer_bias},
                                     {MatrixRole::mixer_out_gate, inner, model_.has_mixer_bias}};
    matrices.insert(matrices.end(), decays.begin(), decays.end());
    in_ = tensors.linear("mixer_in", matrices, model_.hidden, layers);
    conv_weights_ = tensors.gains(
        "conv", {model_.conv_taps + (model_.has_conv_bias ? 1 : 0), channels}, layers);
    out_ =
        tensors.linear("mixer_out", {{MatrixRole::mixer_out, model_.hidden, model_.has_mixer_bias}},
                       inner, layers);
    const auto state = [&](const char* name, Count rows, const Size& width, Dtype dtype) {
      return tensors.add({.name = name,
                          .shape = {tensors.batch, rows, width},
                          .dtype = dtype,
                          .content = Content::kv_cache,
                          .layers = layers_,
                          .is_state = true});
    };
    conv_state_ =
        state("conv_state", model_.conv_taps - 1, channels, tensors.precision.activations);
    state_ = state("state", model_.state_size, inner, model_.state_dtype);
    projections_ = tensors.per_token("mixer_projections", in_.n);
    convolved_ = tensors.per_token("convolved", channels);
    scanned_ = tensors.per_token("scanned", inner);
    gates_ = projections_.plus(tensors.bytes(channels));
  }

  /// Adds the ops from `convolved_` to `scanned_`.
  virtual void scan(LayerWriter& layer) const = 0;

  const ModelTensors& tensors_;
  const Model& model_;
  Count layers_;
  Size inner_, channels_;
  BlockNorms norms_;
  Linear in_, out_;
  TensorRef conv_weights_, conv_state_, state_, projections_, gates_, convolved_, scanned_;
};

class MambaBlock final : public RecurrentBlock {
 public:
  MambaBlock(ModelTensors& tensors, const LayerSet& layers, const Size& inner)
      : RecurrentBlock(tensors, layers, inner, inner, {}) {
    const Count width = model_.step_rank + 2 * model_.state_size;
    to_coefficients_ =
        tensors.linear("coefficients", {{MatrixRole::mixer_coefficients, width}}, inner, layers);
    to_steps_ =
        tensors.linear("steps", {{MatrixRole::mixer_step, inner}}, model_.step_rank, layers);
    if (model_.norms_coefficients) gain_ = tensors.gains("coefficient_gain", {width}, layers);
    parameters_ = tensors.gains("scan", {model_.state_size + 2, inner}, layers);
    coefficients_ = tensors.per_token("coefficients", width);
    steps_ = tensors.per_token("steps", inner);
  }

 private:
  void scan(LayerWriter& layer) const override {
    const Size& width = to_coefficients_.n;
    layer.project("coefficients", to_coefficients_, convolved_, coefficients_);
    layer.needs_exchange("coefficients_all_reduce", Exchange::Of::partial_sums);
    if (model_.norms_coefficients)
      layer.add("coefficient_norm", "norm",
                row_task(VectorFunction::rms_norm, layer.rows, width, width, width,
                         {coefficients_, coefficients_, gain_}));
    layer.project("steps", to_steps_, coefficients_, steps_);
    const SelectiveScanTask task{.sequences = tensors_.batch,
                                 .tokens = layer.pass.tokens,
                                 .state_size = model_.state_size,
                                 .coefficient_pitch = width.whole()};
    layer
        .add("scan", "selective_scan",
             Task{task,
                  {scanned_, convolved_, steps_,
                   coefficients_.plus(tensors_.bytes(model_.step_rank)), gates_, parameters_,
                   state_}}
                 .with(&SelectiveScanTask::channels, inner_)
                 .with(&SelectiveScanTask::gate_pitch, in_.n))
        .precision.kv = model_.state_dtype;
  }

  Linear to_coefficients_, to_steps_;
  TensorRef gain_, parameters_, coefficients_, steps_;
};

/// Mamba-2 or gated DeltaNet. The convolution's channels are queries, keys and values.
class LinearAttentionBlock final : public RecurrentBlock {
 public:
  LinearAttentionBlock(ModelTensors& tensors, const LayerSet& layers, bool is_delta,
                       const Size& heads, const Size& groups)
      : RecurrentBlock(
            tensors, layers, heads * tensors.model.state_head_dim,
            groups * (2 * tensors.model.state_size) + heads * tensors.model.state_head_dim,
            decays_of(is_delta, heads, tensors.model.has_mixer_bias)),
        is_delta_(is_delta),
        heads_(heads),
        groups_(groups),
        parameters_(tensors.gains("scan", {is_delta ? 2 : 3, heads}, layers)) {
    if (model_.norms_scan)
      gain_ = tensors.gains("scan_gain", {is_delta ? Size(model_.state_head_dim) : inner_}, layers);
  }

 private:
  static std::vector<MatrixSpec> decays_of(bool is_delta, const Size& heads, bool has_bias) {
    if (!is_delta) return {{MatrixRole::mixer_in, heads, has_bias}};
    return {{MatrixRole::mixer_gates, heads, has_bias}, {MatrixRole::mixer_beta, heads, has_bias}};
  }

  void scan(LayerWriter& layer) const override {
    using Scan = LinearAttentionTask;
    const Size keys = tensors_.bytes(groups_ * model_.state_size);
    const Scan task{.rule = is_delta_ ? Scan::Rule::gated_delta : Scan::Rule::ssd,
                    .sequences = tensors_.batch,
                    .tokens = layer.pass.tokens,
                    .key_dim = model_.state_size,
                    .value_dim = model_.state_head_dim};
    layer
        .add("scan", task.name(),
             Task{task,
                  {scanned_, convolved_, convolved_.plus(keys), convolved_.plus(keys * 2),
                   gates_.plus(tensors_.bytes(inner_)), parameters_, state_}}
                 .with(&Scan::heads, heads_)
                 .with(&Scan::groups, groups_)
                 .with(&Scan::input_pitch, channels_)
                 .with(&Scan::gate_pitch, in_.n))
        .precision.kv = model_.state_dtype;
    // A row task has one pitch for its inputs, so the gates are read as if they were dense.
    layer.add("scan_gate", "swiglu",
              row_task(VectorFunction::swiglu, layer.rows, inner_, inner_, inner_,
                       {scanned_, projections_, scanned_}));
    if (!model_.norms_scan) return;
    const Size width = is_delta_ ? Size(model_.state_head_dim) : inner_;
    layer.add("scan_norm", "norm",
              row_task(VectorFunction::rms_norm, is_delta_ ? heads_ * layer.rows : Size(layer.rows),
                       width, width, width, {scanned_, scanned_, gain_}));
  }

  bool is_delta_;
  Size heads_, groups_;
  TensorRef parameters_, gain_;
};

}  // namespace

std::unique_ptr<Block> make_recurrence(ModelTensors& tensors, const LayerSet& layers) {
  const Model& model = tensors.model;
  if (model.recurrence == Model::Recurrence::mamba)
    return std::make_unique<MambaBlock>(tensors, layers,
                                        Size(ModelAxis{"channels", model.mamba_channels}));
  return std::make_unique<LinearAttentionBlock>(
      tensors, layers, model.recurrence == Model::Recurrence::gated_delta,
      Size(ModelAxis{"state heads", model.state_heads}),
      Size(ModelAxis{"groups of state heads", model.state_groups,
                     ModelAxis::Split::evenly_or_replicated}));
}

}  // namespace xsim
