#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// In the order of `dtypes`. That is part of the binary trace format: add at the end.
enum class Dtype : std::uint8_t {
  fp32,
  tf32,
  fp16,
  bf16,
  fp8,
  int8,
  int4,
  q8_0,
  q4_k,
  mxfp4,
  nvfp4,
  mxfp8,
  fp8_block,
  int4_g32,
  int4_g64,
  q4_0,
  q4_1,
  q5_0,
  q5_1,
  q2_k,
  q3_k,
  q5_k,
  q6_k,
  iq4_nl,
  iq4_xs,
  iq1_s,
  iq1_m,
  iq2_xxs,
  iq2_xs,
  iq2_s,
  iq3_xxs,
  iq3_s,
  tq1_0,
  tq2_0,
  q1_0,
  q2_0
};

/// All that the simulator knows of a dtype. Values are stored in blocks, each with its scales. A
/// plain dtype has blocks of one value.
struct DtypeInfo {
  std::string_view name;
  Count block_values = 1;
  Count block_bytes = 1;
  Count scale_bytes = 0;
  /// A row may end in a short block.
  bool allows_partial_block = false;
  /// Another dtype with the same bit layout.
  std::optional<Dtype> stored_as{};
  /// For a blocked dtype: the plain one of its values, if that is not int8. A unit that has it
  /// multiplies the blocks as they lie.
  std::optional<Dtype> element{};
  /// What llama.cpp stores a row in that is no whole number of blocks.
  std::optional<Dtype> fallback{};
  /// The 16-bit dtype of the weights that a model with these activations leaves unquantised.
  Dtype unquantised = Dtype::fp16;

  /// Joules for a multiplication and an addition into 32 bits, at 7 nm; 0 if no unit multiplies in
  /// it.
  double mac_energy = 0;
  /// For a plain dtype: multiply-accumulates of a PE in a cycle, on an array whose `rates` do not
  /// name it.
  double array_rate = 1;
  /// For a blocked dtype: CPUs and GPUs have kernels that multiply it by int8 activations.
  bool has_integer_dot = false;

  /// Instructions that convert a vector of this dtype to floats; 0 if it holds floats.
  Count to_float_steps = 0;
  /// Instructions that make a vector of this dtype from floats of another.
  Count from_float_steps = 1;
  /// For a blocked dtype: instructions that unpack a vector to int8. Scales apply to the sums.
  Count to_int8_steps = 0;
  /// A unit with packed arithmetic in this dtype also converts to it at that rate.
  bool has_packed_conversion = false;
};

// clang-format off
inline constexpr std::array dtypes{
    DtypeInfo{.name = "fp32", .block_bytes = 4, .mac_energy = 1.69e-12},
    DtypeInfo{.name = "tf32", .block_bytes = 4, .stored_as = Dtype::fp32, .mac_energy = 0.72e-12},
    DtypeInfo{.name = "fp16", .block_bytes = 2, .mac_energy = 0.72e-12,
              .has_packed_conversion = true},
    DtypeInfo{.name = "bf16", .block_bytes = 2, .unquantised = Dtype::bf16, .mac_energy = 0.59e-12,
              .has_packed_conversion = true},
    // Some machines with int8 have no bf16, but all with fp8 have it.
    DtypeInfo{.name = "fp8", .block_bytes = 1, .unquantised = Dtype::bf16, .mac_energy = 0.25e-12},
    DtypeInfo{.name = "int8", .block_bytes = 1, .mac_energy = 0.10e-12,
              .to_float_steps = 2, .from_float_steps = 3},
    DtypeInfo{.name = "int4", .block_values = 128, .block_bytes = 66, .scale_bytes = 2,
              .allows_partial_block = true, .mac_energy = 0.04e-12,
              .to_float_steps = 3, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "q8_0", .block_values = 32, .block_bytes = 34, .scale_bytes = 2,
              .has_integer_dot = true,
              .to_float_steps = 3, .from_float_steps = 5, .to_int8_steps = 0},
    DtypeInfo{.name = "q4_k", .block_values = 256, .block_bytes = 144, .scale_bytes = 16,
              .fallback = Dtype::q5_0, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "mxfp4", .block_values = 32, .block_bytes = 17, .scale_bytes = 1,
              .unquantised = Dtype::bf16, .mac_energy = 0.06e-12, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 2},
    DtypeInfo{.name = "nvfp4", .block_values = 16, .block_bytes = 9, .scale_bytes = 1,
              .unquantised = Dtype::bf16, .mac_energy = 0.07e-12, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 2},
    DtypeInfo{.name = "mxfp8", .block_values = 32, .block_bytes = 33, .scale_bytes = 1,
              .element = Dtype::fp8, .unquantised = Dtype::bf16,
              .to_float_steps = 2, .from_float_steps = 4, .to_int8_steps = 4},
    // 128 rows of weights share each scale, so the scales are 0.02% and are left out.
    DtypeInfo{.name = "fp8_block", .block_values = 128, .block_bytes = 128,
              .allows_partial_block = true, .element = Dtype::fp8, .unquantised = Dtype::bf16,
              .to_float_steps = 2, .from_float_steps = 4, .to_int8_steps = 4},
    DtypeInfo{.name = "int4_g32", .block_values = 32, .block_bytes = 18, .scale_bytes = 2,
              .allows_partial_block = true,
              .to_float_steps = 3, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "int4_g64", .block_values = 64, .block_bytes = 34, .scale_bytes = 2,
              .allows_partial_block = true,
              .to_float_steps = 3, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "q4_0", .block_values = 32, .block_bytes = 18, .scale_bytes = 2,
              .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "q4_1", .block_values = 32, .block_bytes = 20, .scale_bytes = 4,
              .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 1},
    // Values of 3, 5 or 6 bits lie in two planes, which takes two more instructions to join.
    DtypeInfo{.name = "q5_0", .block_values = 32, .block_bytes = 22, .scale_bytes = 2,
              .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 7, .to_int8_steps = 3},
    DtypeInfo{.name = "q5_1", .block_values = 32, .block_bytes = 24, .scale_bytes = 4,
              .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 7, .to_int8_steps = 3},
    DtypeInfo{.name = "q2_k", .block_values = 256, .block_bytes = 84, .scale_bytes = 20,
              .fallback = Dtype::q4_0, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "q3_k", .block_values = 256, .block_bytes = 110, .scale_bytes = 14,
              .fallback = Dtype::q4_0, .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 7, .to_int8_steps = 3},
    DtypeInfo{.name = "q5_k", .block_values = 256, .block_bytes = 176, .scale_bytes = 16,
              .fallback = Dtype::q5_1, .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 7, .to_int8_steps = 3},
    DtypeInfo{.name = "q6_k", .block_values = 256, .block_bytes = 210, .scale_bytes = 18,
              .fallback = Dtype::q8_0, .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 7, .to_int8_steps = 3},
    // As in mxfp4, a table gives each nibble its value.
    DtypeInfo{.name = "iq4_nl", .block_values = 32, .block_bytes = 18, .scale_bytes = 2,
              .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 7, .to_int8_steps = 2},
    DtypeInfo{.name = "iq4_xs", .block_values = 256, .block_bytes = 136, .scale_bytes = 8,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 7, .to_int8_steps = 2},
    // Each few values are an entry of a codebook: its index is joined, and the entry gathered.
    DtypeInfo{.name = "iq1_s", .block_values = 256, .block_bytes = 50, .scale_bytes = 6,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 9, .to_int8_steps = 3},
    DtypeInfo{.name = "iq1_m", .block_values = 256, .block_bytes = 56, .scale_bytes = 8,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 9, .to_int8_steps = 3},
    // These have signs apart from their codebooks.
    DtypeInfo{.name = "iq2_xxs", .block_values = 256, .block_bytes = 66, .scale_bytes = 6,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 7, .from_float_steps = 9, .to_int8_steps = 4},
    DtypeInfo{.name = "iq2_xs", .block_values = 256, .block_bytes = 74, .scale_bytes = 10,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 7, .from_float_steps = 9, .to_int8_steps = 4},
    DtypeInfo{.name = "iq2_s", .block_values = 256, .block_bytes = 82, .scale_bytes = 10,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 7, .from_float_steps = 9, .to_int8_steps = 4},
    DtypeInfo{.name = "iq3_xxs", .block_values = 256, .block_bytes = 98, .scale_bytes = 6,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 7, .from_float_steps = 9, .to_int8_steps = 4},
    DtypeInfo{.name = "iq3_s", .block_values = 256, .block_bytes = 110, .scale_bytes = 6,
              .fallback = Dtype::iq4_nl, .has_integer_dot = true,
              .to_float_steps = 7, .from_float_steps = 9, .to_int8_steps = 4},
    // Five values share a byte as digits in base 3, which multiplications take apart.
    DtypeInfo{.name = "tq1_0", .block_values = 256, .block_bytes = 54, .scale_bytes = 2,
              .fallback = Dtype::q4_0, .has_integer_dot = true,
              .to_float_steps = 6, .from_float_steps = 7, .to_int8_steps = 3},
    DtypeInfo{.name = "tq2_0", .block_values = 256, .block_bytes = 66, .scale_bytes = 2,
              .fallback = Dtype::q4_0, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 1},
    DtypeInfo{.name = "q1_0", .block_values = 128, .block_bytes = 18, .scale_bytes = 2,
              .has_integer_dot = true,
              .to_float_steps = 5, .from_float_steps = 5, .to_int8_steps = 2},
    DtypeInfo{.name = "q2_0", .block_values = 64, .block_bytes = 18, .scale_bytes = 2,
              .fallback = Dtype::q4_0, .has_integer_dot = true,
              .to_float_steps = 4, .from_float_steps = 5, .to_int8_steps = 1},
};
// clang-format on

constexpr const DtypeInfo& info(Dtype dtype) { return dtypes.at(static_cast<std::size_t>(dtype)); }
constexpr bool is_blocked(Dtype dtype) { return info(dtype).block_values > 1; }
/// Whether a unit may have arithmetic in it.
constexpr bool is_multiplied(Dtype dtype) { return info(dtype).mac_energy > 0; }
/// The plain dtype of the values, without their scales.
constexpr Dtype unpacked(Dtype dtype) {
  return is_blocked(dtype) ? info(dtype).element.value_or(Dtype::int8) : dtype;
}
/// The dtype whose rate, energy and counter apply to a unit that multiplies in it.
constexpr Dtype multiplied_as(Dtype dtype) { return info(dtype).element.value_or(dtype); }
/// The whole bits of a value, without its share of the scales.
constexpr Count value_bits(Dtype dtype) {
  return 8 * (info(dtype).block_bytes - info(dtype).scale_bytes) / info(dtype).block_values;
}
/// A row's length must be a multiple of this.
constexpr Count row_grain(Dtype dtype) {
  return info(dtype).allows_partial_block ? 1 : info(dtype).block_values;
}

inline constexpr auto all_dtypes = [] {
  std::array<Dtype, dtypes.size()> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all.at(i) = static_cast<Dtype>(i);
  return all;
}();

/// Bytes of a row of `values`, scales included. A last, partial block has a whole scale.
inline Count row_bytes(Dtype dtype, Count values) {
  const DtypeInfo& format = info(dtype);
  if (format.block_values == 1) return product(values, format.block_bytes);
  const Count payload = product(values, format.block_bytes - format.scale_bytes);
  return ceil_div(payload, format.block_values) +
         ceil_div(values, format.block_values) * format.scale_bytes;
}

inline bool is_quantised(Dtype dtype) { return row_bytes(dtype, 256) < 512; }

inline Count tile_bytes(Dtype dtype, Count rows, Count cols) {
  return product(rows, row_bytes(dtype, cols));
}

Dtype parse_dtype(std::string_view text);

}  // namespace xsim
