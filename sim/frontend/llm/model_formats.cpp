#include "sim/frontend/llm/model_formats.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xsim {

ModelFormats::ModelFormats(const Model& model, const LlmRequest& request, PrecisionChoice stated)
    : has_checkpoint_inputs_(!stated.base), head_dtype_(request.head_dtype) {
  const bool states_weights =
      stated.weights || request.linear_dtype || (stated.base && is_quantised(stated.base->weights));
  if (model.quantization && !stated.kv) {
    stated.kv = kv_dtype_in(*model.quantization);
    if (stated.kv)
      notes_.push_back(fmt::format("the checkpoint's KV cache is in {}", info(*stated.kv).name));
  }
  if (model.is_fp16 && !stated.base && (!states_weights || model.checkpoint))
    stated.base = Precision{Dtype::fp16, Dtype::fp16, Dtype::fp16};
  precision = stated.resolve();
  usual_ = {precision.weights, precision.block_input, request.sparsity};
  if (request.linear_dtype) take_linear_dtype(*request.linear_dtype, stated);
  if (!model.checkpoint && !model.quantization) return;
  if (states_weights) {
    notes_.emplace_back("the workload's dtypes replace those of the checkpoint's weights");
    return;
  }
  checkpoint_ = model.quantization
                    ? read_quantization(*model.quantization, model.modules, model.layers)
                    : model.checkpoint;
  // An encoder-decoder's file may run as its encoder alone.
  if (model.is_encoder) *this = of_encoder();
  if (model.quantization) scheme_place_ = model.quantization->where;
}

void ModelFormats::report(Workload& workload) const {
  std::ranges::copy(notes_, std::back_inserter(workload.notes));
  std::ranges::copy(warnings_, std::back_inserter(workload.warnings));
  if (!checkpoint_) return;
  const auto is_by_scheme = [&](const WeightPart& part) {
    const bool is_stated = head_dtype_ && (part.part == "embedding" || part.part == "head");
    return !is_stated && is_quantised(parse_dtype(part.dtype));
  };
  if (scheme_place_ && std::ranges::none_of(workload.llm->weights, is_by_scheme)) {
    workload.warnings.push_back(
        fmt::format("{}: the scheme ({}) quantises none of this model's matrices",
                    scheme_place_->text(), checkpoint_->scheme));
    return;
  }
  std::ranges::copy(checkpoint_->notes, std::back_inserter(workload.notes));
  workload.notes.push_back(
      fmt::format("the checkpoint's own formats apply ({}){}", checkpoint_->scheme,
                  has_checkpoint_inputs_ ? "" : " to the weights alone, since dtype is set"));
}

void ModelFormats::take_linear_dtype(const Precision& linear, const PrecisionChoice& stated) {
  const Dtype input = linear.matmul_input();
  const bool is_pair = stated.base && stated.base->weights != stated.base->matmul_input();
  usual_.weights = stated.weights || is_pair ? precision.weights : linear.weights;
  if (linear.weights != input && linear.weights != usual_.weights)
    warnings_.push_back(
        fmt::format("the weights are stated as {}, so linear_dtype's {} has no effect",
                    info(usual_.weights).name, info(linear.weights).name));
  if (is_blocked(input) && usual_.weights != input)
    throw ValueError(
        fmt::format("linear_dtype: an input in {} needs weights of the same dtype, not {}",
                    info(input).name, info(usual_.weights).name));
  // A pair such as w4a16 takes whichever 16 bits the model has.
  const bool keeps_input = linear.weights != input && !is_quantised(input) &&
                           row_bytes(precision.activations, 1) == row_bytes(input, 1);
  usual_.input =
      keeps_input || input == precision.activations ? std::nullopt : std::optional(input);
}

ModelFormats ModelFormats::of_encoder() const {
  ModelFormats own = *this;
  if (own.checkpoint_ && !own.checkpoint_->encoder_layers.empty())
    own.checkpoint_->layers = std::move(own.checkpoint_->encoder_layers);
  return own;
}

MatrixRole ModelFormats::known_role(MatrixRole role, Count layer) const {
  return checkpoint_ && checkpoint_->of(role, layer) ? role : general_role(role);
}

MatrixFormat ModelFormats::of(MatrixRole role, Count layer) const {
  const MatrixRole general = general_role(role);
  const bool is_end = general <= MatrixRole::head;
  if (is_end && head_dtype_)
    return {*head_dtype_, usual_.weights == head_dtype_ ? usual_.input : std::nullopt};
  const bool is_quantisable = !is_end && general != MatrixRole::other && role != MatrixRole::router;
  MatrixFormat format = is_quantisable ? usual_ : MatrixFormat{unquantised_weights(precision)};
  if (!checkpoint_) return format;
  if (const std::optional<MatrixFormat>& given = checkpoint_->of(known_role(role, layer), layer)) {
    format.weights = given->weights;
    if (has_checkpoint_inputs_ && general != MatrixRole::embedding) format.input = given->input;
  }
  return format;
}

std::vector<MatrixFormat> ModelFormats::key_of(Count layer, MatrixRole first,
                                               MatrixRole last) const {
  std::vector<MatrixFormat> key;
  for (auto role = static_cast<int>(first); checkpoint_ && role <= static_cast<int>(last); ++role)
    key.push_back(of(static_cast<MatrixRole>(role), layer));
  return key;
}

Dtype dtype_for_rows(Dtype dtype, Count length) {
  const std::optional<Dtype> fallback = info(dtype).fallback;
  if (!fallback || length % row_grain(dtype) == 0) return dtype;
  return length % row_grain(*fallback) == 0 ? *fallback : Dtype::fp16;
}

}  // namespace xsim
