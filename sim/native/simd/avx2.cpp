#ifdef __AVX2__

#include <immintrin.h>

#include "sim/native/simd/table.hpp"

namespace xsim::kernels {
namespace {

/// portable.cpp says what each operation does.
struct Avx2 {
  using Floats = float __attribute__((vector_size(32)));
  using Ints = std::int32_t __attribute__((vector_size(32)));
  using Bits = std::uint32_t __attribute__((vector_size(32)));
  static constexpr int registers = 16;
  static constexpr int micro_rows = 6;
  static constexpr bool has_vnni = false;

  static __m256i raw(auto vector) { return reinterpret_cast<__m256i>(vector); }
  static Ints ints(__m256i vector) { return reinterpret_cast<Ints>(vector); }
  static __m128i load_half(const void* from) {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }

  static Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
  static Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
  static Floats broadcast(const float* word) { return _mm256_set1_ps(*word); }

  static Floats load_bf16(const Bf16* from) {
    return reinterpret_cast<Floats>(_mm256_slli_epi32(_mm256_cvtepu16_epi32(load_half(from)), 16));
  }
  static void store_high_halves(Bf16* to, Bits bits) {
    const __m256i halves = raw(bits >> 16);
    _mm_storeu_si128(
        reinterpret_cast<__m128i*>(to),
        _mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
  }
  static void store_low_bytes(std::int8_t* to, Ints values) {
    const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(raw(values)),
                                           _mm256_extracti128_si256(raw(values), 1));
    _mm_storeu_si64(to, _mm_packs_epi16(shorts, shorts));
  }
  static Ints load_as_shorts(const void* from) {
    return ints(_mm256_cvtepi8_epi16(load_half(from)));
  }

  static Ints add_short_products(Ints sums, Ints a, Ints b) {
    return sums + ints(_mm256_madd_epi16(raw(a), raw(b)));
  }
  static Ints byte_pair_products(Ints nibbles, Ints bytes) {
    return ints(_mm256_maddubs_epi16(raw(nibbles), raw(bytes)));
  }
  static Ints spread_scales(std::uint64_t scales, int group) {
    return ints(_mm256_shuffle_epi8(_mm256_set1_epi64x(static_cast<std::int64_t>(scales)),
                                    _mm256_set1_epi16(static_cast<std::int16_t>(0x8000 + group))));
  }
  static Ints bytes_as_shorts(std::uint64_t bytes) {
    return ints(_mm256_cvtepi8_epi16(_mm_cvtsi64_si128(static_cast<std::int64_t>(bytes))));
  }
  static std::pair<Floats, Floats> block_scales(const Q4Block& block) {
    const auto widened = [](HalfScale scale) {
      return _mm256_cvtph_ps(_mm_set1_epi16(static_cast<std::int16_t>(scale)));
    };
    return {widened(block.scale), widened(block.min_scale)};
  }
};

}  // namespace

InstructionSet avx2_routines() { return simd::make_table<Avx2>("avx2"); }

}  // namespace xsim::kernels

#endif
