#pragma once

#include "sim/base/dtype.hpp"

namespace xsim {

/// The dtypes of an op.
struct Precision {
  Dtype activations = Dtype::bf16;
  Dtype weights = Dtype::bf16;
  Dtype kv = Dtype::bf16;
};

/// Throws ValueError unless rows of `length` values can be stored in `dtype`.
void check_row_length(Dtype dtype, std::string_view name, Count length);

}  // namespace xsim
