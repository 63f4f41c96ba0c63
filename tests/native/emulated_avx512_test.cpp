// The AVX-512 routines, compiled against SIMDe so that any processor can test them.
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#pragma GCC diagnostic ignored "-Wpsabi"

#include <simde/x86/avx512/broadcast.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/cvt.h>
#include <simde/x86/avx512/cvts.h>
#include <simde/x86/avx512/dpbf16.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/dpwssd.h>
#include <simde/x86/avx512/maddubs.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/shuffle.h>
#include <simde/x86/f16c.h>

#include <bit>
#include <cstring>

#include "sim/native/formats.hpp"

// Those that SIMDe lacks. The masks are runs of low bits.
namespace {

simde__m512i load_masked(std::uint64_t mask, const void* from) {
  simde__m512i vector{};
  std::memcpy(&vector, from, std::popcount(mask));
  return vector;
}

void store_masked(void* to, std::uint64_t mask, simde__m512i vector) {
  std::memcpy(to, &vector, std::popcount(mask));
}

std::array<xsim::kernels::Bf16, 16> round_to_bf16(simde__m512 values) {
  std::array<xsim::kernels::Bf16, 16> halves{};
  for (int lane = 0; lane < 16; ++lane) halves[lane] = xsim::kernels::to_bf16(values[lane]);
  return halves;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): Intel's names.
#define _mm512_maskz_loadu_epi8 load_masked
#define _mm512_mask_storeu_epi8 store_masked
#define _mm512_cvtneps_pbh round_to_bf16
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// After the intrinsics, which it uses.
#include "sim/native/simd/avx512.hpp"
#include "tests/native/instruction_sets.hpp"

namespace xsim::test {
namespace {

struct Emulated;

}  // namespace

std::vector<kernels::InstructionSet> sets_to_test() {
  std::vector<kernels::InstructionSet> sets = kernels::instruction_sets();
  for (const bool has_bf16 : {false, true}) {
    sets.push_back(kernels::simd::Avx512<Emulated>::table(has_bf16));
    sets.back().name = has_bf16 ? "emulated avx512 with bf16" : "emulated avx512";
  }
  return sets;
}

}  // namespace xsim::test
