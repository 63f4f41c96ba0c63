#include "sim/native/kernels.hpp"

namespace xsim::kernels {
namespace {

void project(const Matrix& input, const Matrix& weights, Matrix& output, const Execution& execution,
             std::optional<VectorFunction> epilogue = {}) {
  matmul({{input.rows(), weights.rows(), input.cols()}, 1, epilogue}, {input, weights}, output,
         execution);
}

}  // namespace

void fused_ffn(const Matrix& input, const Matrix& gate_and_up, const Matrix& down, Matrix& gated,
               Matrix& output, const Execution& execution) {
  check_float_dtype(input.dtype(), "ffn");
  down.require("the down weights", input.cols(), gated.cols());
  project(input, gate_and_up, gated, execution, VectorFunction::swiglu);
  project(gated, down, output, execution);
}

void unfused_ffn(const Matrix& input, const Matrix& gate, const Matrix& up, const Matrix& down,
                 FfnTemporaries& temporaries, Matrix& output, const Execution& execution) {
  check_float_dtype(input.dtype(), "ffn");
  down.require("the down weights", input.cols(), gate.rows());
  project(input, gate, temporaries.gate, execution);
  project(input, up, temporaries.up, execution);
  // Gating one token's few values takes less time than waking the other threads.
  Execution gating = execution;
  if (temporaries.gate.rows() * temporaries.gate.cols() < 16384) gating.threads = 1;
  map_rows(VectorFunction::swiglu, temporaries.gate, &temporaries.up, temporaries.gated, gating);
  project(temporaries.gated, down, output, execution);
}

}  // namespace xsim::kernels
