#ifdef __AVX512F__

#include <immintrin.h>

// After the intrinsics, which it uses.
#include "sim/native/simd/avx512.hpp"

namespace xsim::kernels {
namespace {

struct Native;

}  // namespace

InstructionSet avx512_routines(bool has_bf16) { return simd::Avx512<Native>::table(has_bf16); }

}  // namespace xsim::kernels

#endif
