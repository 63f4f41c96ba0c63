#include "sim/frontend/import/onnx/tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace xsim::onnx_import {

Dtype dtype_of(Element type) {
  using enum Element;
  if (type == bf16) return Dtype::bf16;
  if (type == fp16 || type == int16 || type == uint16) return Dtype::fp16;
  if (type == boolean || is_narrow(type)) return is_float(type) ? Dtype::fp8 : Dtype::int8;
  return Dtype::fp32;
}

bool is_float(Element type) {
  using enum Element;
  return type == fp32 || type == fp16 || type == fp64 || type == fp4 ||
         (type >= bf16 && type <= fp8_e5m2_uz);
}

bool is_narrow(Element type) {
  using enum Element;
  return type == uint8 || type == int8 || (type >= fp8_e4m3 && type <= fp4);
}

std::optional<Dtype> quantised_format(Element type, Count block_values) {
  if (!is_narrow(type)) return std::nullopt;
  if (type == Element::fp4)
    return block_values > 0 && block_values <= 16 ? Dtype::nvfp4 : Dtype::mxfp4;
  if (type != Element::int4 && type != Element::uint4) return dtype_of(type);
  if (block_values < 1) return Dtype::int4;
  // The nearest in scales for each value.
  return std::ranges::min(all_dtypes, {}, [&](Dtype dtype) {
    if (!info(dtype).name.starts_with("int4")) return HUGE_VAL;
    return std::abs(1 / real(info(dtype).block_values) - 1 / real(block_values));
  });
}

Count whole(double value) {
  if (std::isnan(value)) return 0;
  if (std::abs(value) >= 0x1p63) return value > 0 ? INT64_MAX : -INT64_MAX;
  return static_cast<Count>(value);
}

double as_element(double value, Element type) {
  if (type == Element::boolean) return value != 0 ? 1 : 0;
  if (!is_float(type)) return real(whole(value));
  const bool fits = type != Element::fp64 && std::abs(value) <= std::numeric_limits<float>::max();
  return fits ? static_cast<float>(value) : value;
}

Count size_of(std::span<const Count> sides) {
  Count size = 1;
  for (const Count side : sides) size = product(size, side);
  return size;
}

std::size_t Tensor::axis(Count number) const {
  if (number < -rank() || number >= rank())
    throw ValueError(
        fmt::format("a tensor of shape [{}] has no axis {}", fmt::join(shape, ", "), number));
  return number < 0 ? number + rank() : number;
}

Shape broadcast(const Shape& one, const Shape& other) {
  if (one.size() < other.size()) return broadcast(other, one);
  Shape shape = one;
  for (std::size_t at = one.size() - other.size(); const Count side : other) {
    Count& own = shape[at++];
    if (own != side && own != 1 && side != 1)
      throw ValueError(fmt::format("the shapes [{}] and [{}] do not broadcast",
                                   fmt::join(one, ", "), fmt::join(other, ", ")));
    if (own == 1) own = side;
  }
  return shape;
}

}  // namespace xsim::onnx_import
