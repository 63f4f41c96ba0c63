#include "sim/frontend/llm/model_formats.hpp"

#include <fmt/format.h>

namespace xsim {

ModelFormats::ModelFormats(const Model& model, const LlmRequest& request, PrecisionChoice stated)
    : has_checkpoint_inputs_(!stated.base), head_dtype_(request.head_dtype) {
  const bool states_weights =
      stated.weights || request.linear_dtype || (stated.base && is_quantised(stated.base->weights));
  if (model.quantization && !stated.kv) stated.kv = kv_dtype_in(*model.quantization);
  if (model.is_fp16 && !stated.base && !states_weights)
    stated.base = Precision{Dtype::fp16, Dtype::fp16, Dtype::fp16};
  precision = stated.resolve();
  usual_ = {precision.weights, precision.block_input, request.sparsity};
  if (request.linear_dtype) take_linear_dtype(*request.linear_dtype, stated);
  if (!model.checkpoint && !model.quantization) return;
  if (states_weights) {
    notes.emplace_back("the workload's dtypes replace those of the checkpoint's weights");
    return;
  }
  checkpoint_ = model.quantization
                    ? read_quantization(*model.quantization, model.modules, model.layers)
                    : model.checkpoint;
  notes = checkpoint_->notes;
  notes.push_back(
      fmt::format("the checkpoint's own formats apply ({}){}", checkpoint_->scheme,
                  has_checkpoint_inputs_ ? "" : " to the weights alone, since dtype is set"));
}

void ModelFormats::take_linear_dtype(const Precision& linear, const PrecisionChoice& stated) {
  const Dtype input = linear.matmul_input();
  usual_.weights = stated.weights.value_or(linear.weights);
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

MatrixFormat ModelFormats::of(MatrixRole role, Count layer) const {
  const bool is_end = role <= MatrixRole::head;
  if (is_end && head_dtype_)
    return {*head_dtype_, usual_.weights == head_dtype_ ? usual_.input : std::nullopt};
  const bool is_quantisable = !is_end && role != MatrixRole::other && role != MatrixRole::router;
  MatrixFormat format = is_quantisable ? usual_ : MatrixFormat{unquantised_weights(precision)};
  if (!checkpoint_) return format;
  if (const std::optional<MatrixFormat>& given = checkpoint_->of(role, layer)) {
    format.weights = given->weights;
    if (has_checkpoint_inputs_ && role != MatrixRole::embedding) format.input = given->input;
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
