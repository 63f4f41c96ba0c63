#pragma once

#include <optional>

#include "sim/base/dtype.hpp"

namespace xsim {

/// The dtypes of an op.
struct Precision {
  Dtype activations = Dtype::bf16;
  Dtype weights = Dtype::bf16;
  Dtype kv = Dtype::bf16;
  /// Set if its matmuls take their input quantised to this dtype. A block format is that of the
  /// weights too. Their results have the activations' dtype.
  std::optional<Dtype> block_input{};

  [[nodiscard]] Dtype matmul_input() const { return block_input.value_or(activations); }
};

/// Throws ValueError unless rows of `length` values can be stored in `dtype`.
void check_row_length(Dtype dtype, std::string_view name, Count length);

}  // namespace xsim
