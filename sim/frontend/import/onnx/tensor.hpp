#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/base/dtype.hpp"

namespace xsim::onnx_import {

using Shape = std::vector<Count>;
/// Integers too: those that a double rounds are too large for any size.
using Numbers = std::vector<double>;

/// The values of a constant up to this size are kept, since they may decide a shape.
constexpr Count max_folded_values = 256;

/// ONNX's numbers for the types of elements.
enum class Element {
  undefined = 0,
  fp32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  fp16 = 10,
  fp64 = 11,
  uint32 = 12,
  uint64 = 13,
  bf16 = 16,
  fp8_e4m3 = 17,
  fp8_e4m3_uz = 18,
  fp8_e5m2 = 19,
  fp8_e5m2_uz = 20,
  uint4 = 21,
  int4 = 22,
  fp4 = 23,
};

/// The plain dtype that holds such a value while the graph runs. Wider ones are taken as 32 bits.
Dtype dtype_of(Element type);
bool is_float(Element type);
/// Eight bits or fewer, and no boolean.
bool is_narrow(Element type);
/// Whether it is a value of the network, and no index or mask.
inline bool is_numeric(Element type) { return is_float(type) || is_narrow(type); }
/// The dtype that quantised weights of this type are stored in; none for a wide type.
std::optional<Dtype> quantised_format(Element type, Count block_values);
/// Rounds towards zero, and saturates.
Count whole(double value);
/// The value that such an element would hold. 16-bit floats keep the precision of 32.
double as_element(double value, Element type);
Count size_of(std::span<const Count> sides);

struct Tensor {
  Shape shape;
  Element type = Element::undefined;
  /// It is known before the graph runs, as a tensor without values is too.
  bool is_constant = false;
  std::optional<Numbers> values{};
  /// For a view: the tensor whose memory it shares, and the value of that at which it starts.
  const Tensor* base = nullptr;
  Count offset = 0;
  /// For a constant that the graph dequantises: the format that it stays in.
  std::optional<Dtype> stored{};
  /// It holds attention's keys and values from step to step.
  bool is_cache = false;
  /// For a sequence, which has nothing else.
  std::optional<std::vector<const Tensor*>> elements{};

  [[nodiscard]] Count size() const { return size_of(shape); }
  [[nodiscard]] Count rank() const { return std::ssize(shape); }
  [[nodiscard]] const Tensor* root() const { return base != nullptr ? base : this; }
  [[nodiscard]] bool is_whole() const { return size() == root()->size(); }
  /// A negative axis counts from the end. These throw ValueError if there is no such axis.
  [[nodiscard]] std::size_t axis(Count number) const;
  [[nodiscard]] Count side(Count number) const { return shape[axis(number)]; }
  /// The size of the axes from that one on.
  [[nodiscard]] Count from_axis(Count number) const {
    return size_of(std::span(shape).subspan(axis(number)));
  }
};

/// Null stands for an input or an output that is left out.
using Tensors = std::vector<const Tensor*>;

/// Throws ValueError if they do not go together.
Shape broadcast(const Shape& one, const Shape& other);

}  // namespace xsim::onnx_import
