#pragma once

#include <array>
#include <string_view>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// The order is part of the binary trace format: add at the end.
enum class Dtype : std::uint8_t { fp32, tf32, fp16, bf16, fp8, int8, int4, q8_0, q4_k, mxfp4 };

/// Values are stored in blocks, each with its scales. A plain dtype has blocks of one value.
struct DtypeInfo {
  std::string_view name;
  Count block_values;
  Count block_bytes;
  Count scale_bytes;
};

constexpr std::array<DtypeInfo, 10> dtypes{{{"fp32", 1, 4, 0},
                                            {"tf32", 1, 4, 0},
                                            {"fp16", 1, 2, 0},
                                            {"bf16", 1, 2, 0},
                                            {"fp8", 1, 1, 0},
                                            {"int8", 1, 1, 0},
                                            {"int4", 128, 66, 2},
                                            {"q8_0", 32, 34, 2},
                                            {"q4_k", 256, 144, 16},
                                            {"mxfp4", 32, 17, 1}}};

constexpr const DtypeInfo& info(Dtype dtype) { return dtypes.at(static_cast<std::size_t>(dtype)); }
constexpr bool is_blocked(Dtype dtype) { return info(dtype).block_values > 1; }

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
