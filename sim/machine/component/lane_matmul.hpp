#pragma once

#include <map>

#include "sim/machine/component/micro_kernel.hpp"
#include "sim/machine/component/vector_shape.hpp"

namespace xsim {

struct MatmulOperands {
  Dtype input = Dtype::bf16;
  Dtype weights = Dtype::bf16;
  /// The weights are n x k, so vectors run along k and their sums are reduced at the end.
  bool transposed = false;
};

/// Times matmuls on a vector unit, for its module and for the mapper. A tile that is larger than
/// the registers is cut into micro-kernels that fit. Each loop body goes through the pipeline once.
class LaneMatmul {
 public:
  explicit LaneMatmul(const VectorShape& shape) : shape_(shape) {}
  [[nodiscard]] Occupancy occupancy(const MatmulShape& shape, const MatmulOperands& operands) const;
  /// The accumulators, in rows and vectors, that need the fewest loads for their products.
  [[nodiscard]] std::pair<Count, Count> register_tile(Count rows, Count cols) const;

 private:
  VectorShape shape_;
  mutable std::map<MicroKernel, LoopTiming> timings_;
};

}  // namespace xsim
