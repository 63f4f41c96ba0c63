#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sim/base/dtype.hpp"

// How values lie in memory.
namespace xsim::kernels {

enum class Bf16 : std::uint16_t {};

constexpr float to_float(Bf16 value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value) << 16);
}

/// To the nearest, ties to even.
constexpr Bf16 to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<Bf16>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/// An fp16 that is finite and not negative, as a block's scale is.
enum class HalfScale : std::uint16_t {};

constexpr float to_float(HalfScale value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value) << 13) * 0x1p112F;
}

constexpr HalfScale to_half_scale(float value) {
  return static_cast<HalfScale>(std::bit_cast<std::uint32_t>(value * 0x1p-112F) >> 13);
}

constexpr Count block_values = info(Dtype::q4_k).block_values;
constexpr Count group_values = 32;
constexpr Count groups_per_block = block_values / group_values;

/// GGUF's Q4_K. A weight is scale * its group's scale * nibble - min_scale * its group's min.
struct Q4Block {
  HalfScale scale;
  HalfScale min_scale;
  /// Six bits each. Bytes 0-3 hold the first four groups' scales and bytes 4-7 their mins; their
  /// spare bits are the top ones of the other groups, whose low nibbles are in bytes 8-11.
  std::array<std::uint8_t, 12> groups;
  /// Each 32 bytes hold a group in their low nibbles, and the next group in their high ones.
  std::array<std::uint8_t, block_values / 2> nibbles;
};
static_assert(sizeof(Q4Block) == info(Dtype::q4_k).block_bytes);

/// An input quantised for a dot product with a Q4Block. A value is scale * its byte.
struct alignas(64) Q8Block {
  /// The values that multiply the low nibbles, then those that multiply the high nibbles.
  std::array<std::array<std::int8_t, block_values / 2>, 2> values;
  std::array<std::int16_t, groups_per_block> group_sums;
  float scale;
};

}  // namespace xsim::kernels
