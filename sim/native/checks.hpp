#pragma once

#include "sim/native/kernels.hpp"

// Input checks shared by the tuned kernels and their scalar references. These throw ValueError.
namespace xsim::kernels {

void check_inputs(const MatmulTask& task, const MatmulInputs& inputs);
void check_inputs(VectorFunction function, const Matrix& first, const Matrix* second);
void check_inputs(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
                  const Matrix& values);
void check_execution(const Execution& execution);

}  // namespace xsim::kernels
