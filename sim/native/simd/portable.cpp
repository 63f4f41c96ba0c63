#include "sim/native/simd/table.hpp"

namespace xsim::kernels {
namespace {

/// 128-bit vectors without intrinsics: SSE2 or NEON, as the compiler has them.
struct Portable {
  using Floats = float __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));
  using Bits = std::uint32_t __attribute__((vector_size(16)));
  using Shorts = std::int16_t __attribute__((vector_size(16)));
  using FourHalves = std::uint16_t __attribute__((vector_size(8)));
  using EightBytes = std::int8_t __attribute__((vector_size(8)));
  using FourBytes = std::int8_t __attribute__((vector_size(4)));
  static constexpr int registers = 16;
  static constexpr int micro_rows = 4;
  static constexpr bool has_vnni = false;

  template <class Vector>
  static Vector read(const void* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }

  static Floats max(Floats a, Floats b) { return a > b ? a : b; }
  static Floats min(Floats a, Floats b) { return a < b ? a : b; }
  /// The word's bits, whatever they are, in every lane.
  static Floats broadcast(const float* word) {
    return reinterpret_cast<Floats>(Ints{} + read<std::int32_t>(word));
  }

  static Floats load_bf16(const Bf16* from) {
    return reinterpret_cast<Floats>(__builtin_convertvector(read<FourHalves>(from), Bits) << 16);
  }
  static void store_high_halves(Bf16* to, Bits bits) {
    const auto halves = __builtin_convertvector(bits >> 16, FourHalves);
    std::memcpy(to, &halves, sizeof halves);
  }
  static void store_low_bytes(std::int8_t* to, Ints values) {
    const auto bytes = __builtin_convertvector(values, FourBytes);
    std::memcpy(to, &bytes, sizeof bytes);
  }
  static Ints load_as_shorts(const void* from) {
    return reinterpret_cast<Ints>(__builtin_convertvector(read<EightBytes>(from), Shorts));
  }

  /// Adds the two products of signed 16-bit values in each lane.
  static Ints add_short_products(Ints sums, Ints a, Ints b) {
    return sums + (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
  }
  /// Each 16 bits: the sum of two products of a nibble and a signed byte.
  static Ints byte_pair_products(Ints nibbles, Ints bytes) {
    const auto a = reinterpret_cast<Shorts>(nibbles);
    const auto b = reinterpret_cast<Shorts>(bytes);
    return reinterpret_cast<Ints>((a & 255) * (b << 8 >> 8) + (a >> 8) * (b >> 8));
  }
  /// As 16-bit values: byte `group` for the first 32 nibbles, and every second one after it.
  static Ints spread_scales(std::uint64_t scales, int group) {
    return reinterpret_cast<Ints>(Shorts{} + static_cast<std::int16_t>(scales >> 8 * group & 255));
  }
  /// Eight 16-bit values, and zeros after them.
  static Ints bytes_as_shorts(std::uint64_t bytes) { return load_as_shorts(&bytes); }
  static std::pair<Floats, Floats> block_scales(const Q4Block& block) {
    return {to_float(block.scale) - Floats{}, to_float(block.min_scale) - Floats{}};
  }
};

}  // namespace

InstructionSet portable_routines() { return simd::make_table<Portable>("portable"); }

}  // namespace xsim::kernels
