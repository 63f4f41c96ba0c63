#pragma once

#include <optional>

#include "sim/base/parameters.hpp"
#include "sim/ir/graph/precision.hpp"

namespace xsim {

/// The dtypes given by one source: a flag, an op or the workload.
struct PrecisionChoice {
  /// `dtype`. A pair such as w4a16 names the weights too.
  std::optional<Precision> base;
  std::optional<Dtype> weights;
  std::optional<Dtype> kv;

  /// Returns this choice with its unset dtypes taken from `general`.
  [[nodiscard]] PrecisionChoice over(const PrecisionChoice& general) const;
  [[nodiscard]] Precision resolve() const;
};

/// A dtype that units multiply in, or a pair such as w4a16. Throws ValueError.
Precision parse_precision(std::string_view text);

Accepts<Precision> accepts_precision();
Accepts<Dtype> accepts_dtype();

/// The dtype of the weights that quantisation leaves out.
Dtype unquantised_weights(const Precision& precision);

/// Removes the three dtype keys from `map`.
PrecisionChoice take_precision(Node& map);
const std::vector<Parameter>& precision_parameters();

}  // namespace xsim
