#include "sim/native/matrix.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/native/formats.hpp"

namespace xsim::kernels {
namespace {

Count checked_pitch(Dtype dtype, Count rows, Count cols) {
  using enum Dtype;
  if (rows < 1 || cols < 1)
    throw ValueError(fmt::format("sizes must be at least 1, and these are {} x {}", rows, cols));
  if (dtype != fp32 && dtype != bf16 && dtype != int8 && dtype != q4_k)
    throw ValueError(fmt::format("no native kernel takes {}", info(dtype).name));
  if (cols % info(dtype).block_values != 0) {
    throw ValueError(fmt::format("a row of {} must be a multiple of {} long, and it is {}",
                                 info(dtype).name, info(dtype).block_values, cols));
  }
  return row_bytes(dtype, cols);
}

void decode(const Q4Block& block, double* values) {
  for (Count group = 0; group < groups_per_block; ++group) {
    const auto six_bits = [&](Count kind) {
      const int first = block.groups[4 * kind + group % 4];
      return group < 4 ? first & 63
                       : (first >> 6) * 16 + (block.groups[4 + group] >> 4 * kind & 15);
    };
    const double step = double{to_float(block.scale)} * six_bits(0);
    const double minimum = double{to_float(block.min_scale)} * six_bits(1);
    for (Count i = 0; i < group_values; ++i) {
      const int nibble = block.nibbles[group / 2 * group_values + i] >> 4 * (group % 2) & 15;
      *values++ = step * nibble - minimum;
    }
  }
}

void randomise(Q4Block& block, double deviation, std::uint64_t& state) {
  std::array<std::uint64_t, sizeof block / 8> words{};
  for (std::uint64_t& word : words) word = scramble(state++);
  std::memcpy(&block, words.data(), sizeof block);
  // The deviation of scale * nibble - 7.5 * min, when all three are uniform.
  constexpr double unscaled = 258;
  const double scale = deviation / unscaled * (0.75 + real(words[0] & 255) / 512);
  block.scale = to_half_scale(static_cast<float>(scale));
  block.min_scale = to_half_scale(static_cast<float>(7.5 * scale));
}

}  // namespace

Buffer::Buffer(Count bytes) : size_(bytes) {
  constexpr Count huge_page = 2 * MiB;
  // In small pages, which sets of a cache a tensor falls in would change from run to run.
  const Count alignment = bytes >= 64 * KiB ? huge_page : 64;
  const Count whole = round_up(bytes, alignment);
  bytes_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, whole)));
  if (!bytes_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(data(), whole, MADV_HUGEPAGE);
#endif
}

Matrix::Matrix(Dtype dtype, Count rows, Count cols)
    : dtype_(dtype),
      rows_(rows),
      cols_(cols),
      pitch_(checked_pitch(dtype, rows, cols)),
      bytes_(product(rows, pitch_)) {
  std::memset(bytes_.data(), 0, bytes_.size());
}

Matrix::Matrix(Dtype dtype, Count rows, Count cols, const std::vector<float>& values)
    : Matrix(dtype, rows, cols) {
  if (is_blocked(dtype)) throw ValueError("a matrix of blocks cannot be made from single values");
  if (std::ssize(values) != rows * cols)
    throw ValueError(fmt::format("{} values do not make {} x {}", values.size(), rows, cols));
  for (Count i = 0; i < rows * cols; ++i) set(i, values[i]);
}

Matrix Matrix::random(Dtype dtype, Count rows, Count cols, double deviation, std::uint64_t seed) {
  Matrix matrix(dtype, rows, cols);
  std::uint64_t state = scramble(seed);
  if (dtype == Dtype::q4_k) {
    auto* blocks = reinterpret_cast<Q4Block*>(matrix.at(0));
    for (Count i = 0; i < rows * cols / block_values; ++i) randomise(blocks[i], deviation, state);
  } else {
    const auto step = static_cast<float>(deviation * std::sqrt(3.0) * 0x1p-31);
    for (Count i = 0; i < rows * cols; ++i)
      matrix.set(i, step * static_cast<float>(static_cast<std::int32_t>(scramble(state++))));
  }
  return matrix;
}

void Matrix::set(Count index, float value) {
  if (dtype_ == Dtype::fp32) {
    reinterpret_cast<float*>(at(0))[index] = value;
  } else if (dtype_ == Dtype::bf16) {
    reinterpret_cast<Bf16*>(at(0))[index] = to_bf16(value);
  } else {
    reinterpret_cast<std::int8_t*>(at(0))[index] =
        static_cast<std::int8_t>(std::rint(std::clamp(value, -128.0F, 127.0F)));
  }
}

std::vector<double> Matrix::row(Count index) const {
  if (index < 0 || index >= rows_)
    throw ValueError(fmt::format("there is no row {} among {}", index, rows_));
  std::vector<double> values(cols_);
  if (dtype_ == Dtype::fp32) {
    std::copy_n(reinterpret_cast<const float*>(at(index)), cols_, values.begin());
  } else if (dtype_ == Dtype::int8) {
    std::copy_n(reinterpret_cast<const std::int8_t*>(at(index)), cols_, values.begin());
  } else if (dtype_ == Dtype::bf16) {
    const auto* stored = reinterpret_cast<const Bf16*>(at(index));
    for (Count col = 0; col < cols_; ++col) values[col] = to_float(stored[col]);
  } else {
    for (Count col = 0; col < cols_; col += block_values)
      decode(*reinterpret_cast<const Q4Block*>(at(index, col)), &values[col]);
  }
  return values;
}

void Matrix::require(std::string_view role, Count rows, Count cols) const {
  if (rows != rows_ || cols != cols_)
    throw ValueError(
        fmt::format("{} must be {} x {}, not {} x {}", role, rows, cols, rows_, cols_));
}

void Matrix::require(std::string_view role, Count rows, Count cols, Dtype dtype) const {
  require(role, rows, cols);
  if (dtype != dtype_) {
    throw ValueError(
        fmt::format("{} must be {}, not {}", role, info(dtype).name, info(dtype_).name));
  }
}

}  // namespace xsim::kernels
