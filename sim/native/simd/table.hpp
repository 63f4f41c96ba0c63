#pragma once

#include "sim/native/simd/arithmetic.hpp"
#include "sim/native/simd/matmul_loops.hpp"
#include "sim/native/simd/probe_loops.hpp"
#include "sim/native/simd/q4_loops.hpp"
#include "sim/native/simd/row_loops.hpp"

namespace xsim::kernels::simd {

template <class Isa, class Input>
MatmulRoutines float_matmul(Dtype weights) {
  using Loops = MatmulLoops<Isa, Fp32Arithmetic<Isa>>;
  switch (weights) {
    case Dtype::fp32: return Loops::template routines<Input, float>();
    case Dtype::bf16: return Loops::template routines<Input, Bf16>();
    case Dtype::q4_k: return Q4Loops<Isa>::template routines<Input>();
    default: return {};
  }
}

template <class Isa, bool has_bf16>
MatmulRoutines matmul_routines(Dtype input, Dtype weights) {
  using enum Dtype;
  if constexpr (has_bf16) {
    if (input == bf16 && weights == bf16)
      return MatmulLoops<Isa, Bf16Arithmetic<Isa>>::template routines<Bf16, Bf16>();
  }
  if (input == fp32) return float_matmul<Isa, float>(weights);
  if (input == bf16) return float_matmul<Isa, Bf16>(weights);
  if (input != int8 || weights != int8) return {};
  using Integers =
      std::conditional_t<Isa::has_vnni, VnniArithmetic<Isa>, WidenedInt8Arithmetic<Isa>>;
  return MatmulLoops<Isa, Integers>::template routines<std::int8_t, std::int8_t>();
}

/// `RowIsa` may add a faster rounding to bf16, which only the loops over rows need.
template <class Isa, bool has_bf16 = false, class RowIsa = Isa>
InstructionSet make_table(std::string_view name) {
  using Rows = RowLoops<RowIsa>;
  return {.name = name,
          .lanes = Vectors<Isa>::lanes,
          .registers = Isa::registers,
          .micro_rows = Isa::micro_rows,
          .matmul = matmul_routines<Isa, has_bf16>,
          .map_rows = Rows::map_rows,
          .widen = Rows::widen,
          .narrow = Rows::narrow,
          .scale_integers = Rows::scale_integers,
          .sum_bytes = Rows::sum_bytes,
          .swiglu_pairs = Rows::swiglu_pairs,
          .online_softmax = Rows::online_softmax,
          .fma_loop = ProbeLoops<Isa>::fma_loop,
          .read = ProbeLoops<Isa>::read,
          .write = ProbeLoops<Isa>::write};
}

}  // namespace xsim::kernels::simd
