#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "sim/base/dtype.hpp"

namespace xsim::kernels {

/// Uninitialised bytes that start on a cache line, in huge pages if they are many.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Count bytes);

  [[nodiscard]] std::byte* data() const { return bytes_.get(); }
  [[nodiscard]] Count size() const { return size_; }

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> bytes_{nullptr, &std::free};
  Count size_ = 0;
};

/// Dense rows of fp32, bf16, int8 or q4_k. Bad sizes throw ValueError.
class Matrix {
 public:
  /// All zero.
  Matrix(Dtype dtype, Count rows, Count cols);
  /// Values of a plain dtype, row after row, rounded to it.
  Matrix(Dtype dtype, Count rows, Count cols, const std::vector<float>& values);
  /// Seeded values around zero, of about this standard deviation.
  static Matrix random(Dtype dtype, Count rows, Count cols, double deviation, std::uint64_t seed);

  [[nodiscard]] Dtype dtype() const { return dtype_; }
  [[nodiscard]] Count rows() const { return rows_; }
  [[nodiscard]] Count cols() const { return cols_; }
  /// Bytes from one row to the next.
  [[nodiscard]] Count pitch() const { return pitch_; }
  [[nodiscard]] const std::byte* at(Count row, Count col = 0) const {
    return bytes_.data() + offset(row, col);
  }
  [[nodiscard]] std::byte* at(Count row, Count col = 0) { return bytes_.data() + offset(row, col); }
  /// Decoded one value at a time.
  [[nodiscard]] std::vector<double> row(Count index) const;

  /// Throws ValueError, naming it by `role`, unless it has this shape.
  void require(std::string_view role, Count rows, Count cols) const;
  void require(std::string_view role, Count rows, Count cols, Dtype dtype) const;

 private:
  [[nodiscard]] Count offset(Count row, Count col) const {
    return row * pitch_ + (col == 0 ? 0 : row_bytes(dtype_, col));
  }
  void set(Count index, float value);

  Dtype dtype_;
  Count rows_, cols_, pitch_;
  Buffer bytes_;
};

}  // namespace xsim::kernels
