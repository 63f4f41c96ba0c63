#pragma once

#include "sim/machine/component/array_shape.hpp"

// oneDNN's matmuls. The library is large, so it is loaded by the first call; if it cannot be, or
// if it fails, that throws ValueError. Operands are dense, and the weights are [n][k].
namespace xsim::kernels {

void library_gemm(const MatmulShape& shape, const float* input, const float* weights, float* sums,
                  Count threads);
/// Without VNNI, it is exact only for values of seven bits.
void library_gemm(const MatmulShape& shape, const std::int8_t* input, const std::int8_t* weights,
                  std::int32_t* sums, Count threads);

}  // namespace xsim::kernels
