#pragma once

// Include <immintrin.h> first, or a library that stands in for it.

#include "sim/native/simd/table.hpp"

namespace xsim::kernels::simd {

/// AVX-512 with VNNI; portable.cpp says what each operation does. `Tag` keeps the code of each
/// file that includes this apart.
template <class Tag>
struct Avx512 {
  using Floats = float __attribute__((vector_size(64)));
  using Ints = std::int32_t __attribute__((vector_size(64)));
  using Bits = std::uint32_t __attribute__((vector_size(64)));
  static constexpr int registers = 32;
  static constexpr int micro_rows = 8;
  static constexpr bool has_vnni = true;

  static __m512i raw(auto vector) { return reinterpret_cast<__m512i>(vector); }
  static Ints ints(__m512i vector) { return reinterpret_cast<Ints>(vector); }
  static Ints lane_numbers() { return Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}; }

  static Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
  static Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
  static Floats broadcast(const float* word) { return _mm512_set1_ps(*word); }

  /// The first `bytes`, which are fewer than 64, and zeros after them.
  static Ints load_first(const void* from, Count bytes) {
    return ints(_mm512_maskz_loadu_epi8((std::uint64_t{1} << bytes) - 1, from));
  }
  /// Of the `size` bytes at `from`.
  template <std::size_t size>
  static void store_first(void* to, const void* from, Count bytes) {
    using Part [[gnu::vector_size(size)]] = std::int32_t;
    Part part;
    std::memcpy(&part, from, size);
    const Ints whole = [&]<int... lane>(std::integer_sequence<int, lane...>) {
      return __builtin_shufflevector(part, part, (lane < int{size / 4} ? lane : -1)...);
    }
    (std::make_integer_sequence<int, 16>{});
    _mm512_mask_storeu_epi8(to, (std::uint64_t{1} << bytes) - 1, raw(whole));
  }

  static Floats load_bf16(const Bf16* from) {
    const __m512i halves =
        _mm512_castsi256_si512(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
    return reinterpret_cast<Floats>(
        _mm512_maskz_permutexvar_epi16(0xAAAAAAAA, raw(lane_numbers() << 16), halves));
  }
  static void store_high_halves(Bf16* to, Bits bits) {
    const Ints odd_halves = lane_numbers() * 0x00040004 + 0x00030001;
    const __m512i gathered = _mm512_permutexvar_epi16(raw(odd_halves), raw(bits));
    std::memcpy(to, &gathered, sizeof gathered / 2);
  }
  static void store_low_bytes(std::int8_t* to, Ints values) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm512_cvtsepi32_epi8(raw(values)));
  }

  static Ints add_short_products(Ints sums, Ints a, Ints b) {
    return ints(_mm512_dpwssd_epi32(raw(sums), raw(a), raw(b)));
  }
  static Ints add_byte_products(Ints sums, Ints unsigned_bytes, Ints signed_bytes) {
    return ints(_mm512_dpbusd_epi32(raw(sums), raw(unsigned_bytes), raw(signed_bytes)));
  }
  static Floats add_bf16_products(Floats sums, Floats a, Floats b) {
    return _mm512_dpbf16_ps(sums, reinterpret_cast<__m512bh>(a), reinterpret_cast<__m512bh>(b));
  }
  static Ints byte_pair_products(Ints nibbles, Ints bytes) {
    return ints(_mm512_maddubs_epi16(raw(nibbles), raw(bytes)));
  }
  static Ints spread_scales(std::uint64_t scales, int group) {
    const Ints groups = (lane_numbers() >> 3) * 2 + group;
    return ints(_mm512_shuffle_epi8(_mm512_set1_epi64(static_cast<std::int64_t>(scales)),
                                    raw(reinterpret_cast<Bits>(groups) * 0x10001 + 0x80008000)));
  }
  static Ints bytes_as_shorts(std::uint64_t bytes) {
    return ints(_mm512_cvtepi8_epi16(_mm256_set_epi64x(0, 0, 0, static_cast<std::int64_t>(bytes))));
  }
  static std::pair<Floats, Floats> block_scales(const Q4Block& block) {
    const auto widened = [](HalfScale scale) {
      const __m128i half = _mm_cvtsi32_si128(static_cast<std::uint16_t>(scale));
      return _mm512_broadcastss_ps(_mm_cvtph_ps(half));
    };
    return {widened(block.scale), widened(block.min_scale)};
  }

  static InstructionSet table(bool has_bf16);
};

template <class Tag>
struct Avx512WithBf16 : Avx512<Tag> {
  static void store_bf16(Bf16* to, typename Avx512<Tag>::Floats values) {
    const auto halves = _mm512_cvtneps_pbh(values);
    std::memcpy(to, &halves, sizeof halves);
  }
};

template <class Tag>
InstructionSet Avx512<Tag>::table(bool has_bf16) {
  return has_bf16 ? make_table<Avx512, true, Avx512WithBf16<Tag>>("avx512")
                  : make_table<Avx512>("avx512");
}

}  // namespace xsim::kernels::simd
