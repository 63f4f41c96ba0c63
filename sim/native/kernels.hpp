#pragma once

#include "sim/native/matrix.hpp"
#include "sim/native/routines.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/matmul/matmul.hpp"

// The tuned kernels. Their tensors lie as those of the simulator's tasks do. A size of zero, a
// tensor of the wrong shape and a dtype that has no kernel all throw ValueError.
namespace xsim::kernels {

struct Execution {
  const InstructionSet* isa = &instruction_sets().front();
  Count threads = 1;
  Strategy strategy = Strategy::automatic;
};

struct MatmulInputs {
  const Matrix& input;
  const Matrix& weights;
  /// What a bias or an add epilogue adds.
  const Matrix* addend = nullptr;
  /// Multiplies the sums before the epilogue; it brings those of int8 back into range.
  float scale = 1;
};

void matmul(const MatmulTask& task, const MatmulInputs& inputs, Matrix& output,
            const Execution& execution);

/// `second` is null for a function of one input. `output` may be `first`.
void map_rows(VectorFunction function, const Matrix& first, const Matrix* second, Matrix& output,
              const Execution& execution);

/// Flash attention if the task is `fused`. Each row of a matrix is one head of one token.
void attention(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
               const Matrix& values, Matrix& output, const Execution& execution);

/// SwiGLU. The rows of `gate_and_up` alternate, so the input is packed or quantised once.
/// `gated` takes what passes between the projections.
void fused_ffn(const Matrix& input, const Matrix& gate_and_up, const Matrix& down, Matrix& gated,
               Matrix& output, const Execution& execution);

struct FfnTemporaries {
  Matrix gate, up, gated;
};

void unfused_ffn(const Matrix& input, const Matrix& gate, const Matrix& up, const Matrix& down,
                 FfnTemporaries& temporaries, Matrix& output, const Execution& execution);

/// These throw ValueError unless there is a kernel for the dtypes.
void check_matmul_dtypes(Dtype input, Dtype weights, Strategy strategy);
void check_float_dtype(Dtype dtype, std::string_view of);

}  // namespace xsim::kernels
