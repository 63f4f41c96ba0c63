#pragma once

#include "sim/frontend/llm/llm_builder.hpp"

namespace xsim {

/// The dtypes of each matrix of a model: those that the workload states, or else its checkpoint's.
class ModelFormats {
 public:
  ModelFormats(const Model& model, const LlmRequest& request, PrecisionChoice stated);

  /// Those of an encoder-decoder's encoder.
  [[nodiscard]] ModelFormats of_encoder() const;
  /// `role` if the checkpoint tells it from its general one, and else that.
  [[nodiscard]] MatrixRole known_role(MatrixRole role, Count layer) const;
  [[nodiscard]] MatrixFormat of(MatrixRole role, Count layer) const;
  /// Equal for two layers whose matrices from `first` to `last` have the same formats.
  [[nodiscard]] std::vector<MatrixFormat> key_of(Count layer, MatrixRole first,
                                                 MatrixRole last) const;

  /// Adds the notes and warnings about the formats that the built model ended up with.
  void report(Workload& workload) const;

  /// Of all that is no matrix.
  Precision precision;

 private:
  void take_linear_dtype(const Precision& linear, const PrecisionChoice& stated);

  std::optional<Checkpoint> checkpoint_;
  /// Whether the checkpoint decides the inputs' dtypes too.
  bool has_checkpoint_inputs_ = true;
  /// Of the layers' matrices, without a checkpoint.
  MatrixFormat usual_;
  std::optional<Dtype> head_dtype_;
  /// Set if the checkpoint has a quantization_config.
  std::optional<Location> scheme_place_;
  std::vector<std::string> notes_, warnings_;
};

/// What llama.cpp stores rows of `length` in, if they are no whole blocks of `dtype`.
Dtype dtype_for_rows(Dtype dtype, Count length);

}  // namespace xsim
