#pragma once

#include "sim/native/kernels.hpp"

// Reference results for the kernels, in plain scalar loops on doubles. Each gives one row of the
// output, unrounded, so that a large result can be sampled. Bad inputs throw ValueError.
namespace xsim::kernels::oracle {

using Row = std::vector<double>;

Row matmul(const MatmulTask& task, const MatmulInputs& inputs, Count row);
Row map_rows(VectorFunction function, const Matrix& first, const Matrix* second, Count row);
Row attention(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
              const Matrix& values, Count row);
Row fused_ffn(const Matrix& input, const Matrix& gate_and_up, const Matrix& down, Count row);
Row unfused_ffn(const Matrix& input, const Matrix& gate, const Matrix& up, const Matrix& down,
                Count row);

}  // namespace xsim::kernels::oracle
