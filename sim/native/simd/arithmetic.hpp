#pragma once

#include "sim/native/simd/vectors.hpp"

// The ways in which lanes multiply. Each loads a vector of words from stored values, and adds the
// products within each word to that lane's sum. Words travel as Floats, whatever they hold.
namespace xsim::kernels::simd {

template <class Isa>
struct Fp32Arithmetic {
  using V = Vectors<Isa>;
  using Words = typename V::Floats;
  using Sums = typename V::Floats;
  static constexpr int values_per_word = 1;
  static constexpr int weight_offset = 0;

  static Words input(const auto* from) { return V::load(from); }
  static Words weights(const auto* from) { return V::load(from); }
  static Sums multiply_add(Sums sums, Words a, Words w) { return sums + a * w; }
};

template <class Isa>
struct Bf16Arithmetic {
  using V = Vectors<Isa>;
  using Words = typename V::Floats;
  using Sums = typename V::Floats;
  static constexpr int values_per_word = 2;
  static constexpr int weight_offset = 0;

  static Words input(const Bf16* from) { return V::template read<Words>(from); }
  static Words weights(const Bf16* from) { return input(from); }
  static Sums multiply_add(Sums sums, Words a, Words w) {
    return Isa::add_bf16_products(sums, a, w);
  }
};

/// int8 as pairs of 16 bits, since the products of bytes would saturate without VNNI.
template <class Isa>
struct WidenedInt8Arithmetic {
  using V = Vectors<Isa>;
  using Words = typename V::Floats;
  using Sums = typename V::Ints;
  static constexpr int values_per_word = 2;
  static constexpr int weight_offset = 0;

  static Words input(const std::int8_t* from) {
    return reinterpret_cast<Words>(Isa::load_as_shorts(from));
  }
  static Words weights(const std::int8_t* from) { return input(from); }
  static Sums multiply_add(Sums sums, Words a, Words w) {
    return Isa::add_short_products(sums, reinterpret_cast<Sums>(a), reinterpret_cast<Sums>(w));
  }
};

/// VNNI multiplies unsigned bytes by signed ones.
template <class Isa>
struct VnniArithmetic {
  using V = Vectors<Isa>;
  using Words = typename V::Floats;
  using Sums = typename V::Ints;
  static constexpr int values_per_word = 4;
  static constexpr int weight_offset = 128;

  static Words input(const std::int8_t* from) { return V::template read<Words>(from); }
  static Words weights(const std::int8_t* from) {
    return reinterpret_cast<Words>(V::template read<typename V::Bits>(from) ^ 0x80808080U);
  }
  static Sums multiply_add(Sums sums, Words a, Words w) {
    return Isa::add_byte_products(sums, reinterpret_cast<Sums>(w), reinterpret_cast<Sums>(a));
  }
};

}  // namespace xsim::kernels::simd
