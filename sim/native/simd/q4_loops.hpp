#pragma once

#include "sim/native/simd/vectors.hpp"

namespace xsim::kernels::simd {

/// q4_k weights times an input that is quantised to Q8, on integer dot products.
template <class Isa>
struct Q4Loops {
  using V = Vectors<Isa>;
  using Floats = typename V::Floats;
  using Ints = typename V::Ints;
  using Bits = typename V::Bits;

  template <class Value>
  static void quantise(const Value* from, Q8Block& block) {
    const float largest = V::reduce(
        from, block_values, 0, [](Floats x) { return Isa::max(x, -x); },
        [](Floats a, Floats b) { return Isa::max(a, b); });
    const float factor = largest > 1e-30F ? 127 / largest : 0;
    block.scale = largest / 127;
    for (Count group = 0; group < groups_per_block; ++group) {
      Ints sums{};
      for (Count i = 0; i < group_values; i += V::lanes) {
        const Ints values = V::rounded(V::load(from + group * group_values + i) * factor);
        Isa::store_low_bytes(&block.values[group % 2][group / 2 * group_values + i], values);
        sums += values;
      }
      block.group_sums[group] = static_cast<std::int16_t>(V::total(sums)[0]);
    }
  }

  template <class Value>
  static void quantise_rows(const Packing& job) {
    for (Count row = 0; row < job.rows; ++row) {
      const auto* from = reinterpret_cast<const Value*>(job.from + row * job.from_pitch);
      auto* to = reinterpret_cast<Q8Block*>(job.to + row * job.to_pitch);
      for (Count at = 0; at < job.depth; at += block_values) quantise(from + at, *to++);
    }
  }

  /// A byte for each group: the scales, and the mins.
  static std::pair<std::uint64_t, std::uint64_t> unpack_groups(const Q4Block& block) {
    const auto firsts = V::template read<std::uint64_t>(block.groups.data());
    const std::uint64_t nibbles = V::template read<std::uint32_t>(block.groups.data() + 8);
    const std::uint64_t early = firsts & 0x3F3F3F3F3F3F3F3F;
    const std::uint64_t late =
        (firsts >> 2 & 0x3030303030303030) | ((nibbles | nibbles << 28) & 0x0F0F0F0F0F0F0F0F);
    constexpr std::uint64_t low = 0xFFFFFFFF;
    return {(early & low) | late << 32, early >> 32 | (late & ~low)};
  }

  template <int rows>
  [[gnu::flatten]] static void dot(const Product& job, Count row, Count col) {
    // The hardware's prefetcher stops at the end of a page.
    constexpr Count ahead = 2 * KiB;
    const auto* weights = reinterpret_cast<const Q4Block*>(job.weights + col * job.weight_pitch);
    std::array<Floats, rows> sums{};
    for (Count index = 0; index < job.depth / block_values; ++index) {
      const Q4Block& block = weights[index];
      const auto input = [&](Count i) -> const Q8Block& {
        return reinterpret_cast<const Q8Block*>(job.input + (row + i) * job.input_pitch)[index];
      };
      unrolled<3>([&](auto i) {
        __builtin_prefetch(reinterpret_cast<const char*>(&block) + ahead + 64 * i);
      });
      const auto groups = unpack_groups(block);
      std::array<Ints, rows> products{};
      unrolled<block_values / V::bytes>([&](auto part) {
        constexpr int at = part / 2 * V::bytes;
        constexpr int half = part % 2;
        const auto packed = V::template read<Bits>(&block.nibbles[at]);
        const auto nibbles = reinterpret_cast<Ints>(packed >> 4 * half & 0x0F0F0F0F);
        const Ints scales = Isa::spread_scales(groups.first, at / group_values * 2 + half);
        unrolled<rows>([&](auto i) {
          const Ints pairs = Isa::byte_pair_products(nibbles, V::read(&input(i).values[half][at]));
          products[i] = Isa::add_short_products(products[i], pairs, scales);
        });
      });
      const Ints mins = Isa::bytes_as_shorts(groups.second);
      const auto [scale, min_scale] = Isa::block_scales(block);
      unrolled<rows>([&, scale = scale, min_scale = min_scale](auto i) {
        // Past the eight sums the vector holds other bytes of the block, and the mins are zero.
        const Ints offsets = Isa::add_short_products(Ints{}, mins, V::read(&input(i).group_sums));
        sums[i] +=
            (V::floats(products[i]) * scale - V::floats(offsets) * min_scale) * input(i).scale;
      });
    }
    unrolled<rows>([&](auto i) {
      V::write(job.sums + (row + i) * job.sum_pitch + col * 4, V::total(sums[i])[0]);
    });
  }

  static void dots(const Product& job) {
    for (Count col = 0; col < job.cols; ++col) {
      Count row = 0;
      for (; row + 4 <= job.rows; row += 4) dot<4>(job, row, col);
      if (row + 3 == job.rows) dot<3>(job, row, col);
      if (row + 2 == job.rows) dot<2>(job, row, col);
      if (row + 1 == job.rows) dot<1>(job, row, col);
    }
  }

  template <class Input>
  static MatmulRoutines routines() {
    return {.pack_input = quantise_rows<Input>, .dots = dots};
  }
};

}  // namespace xsim::kernels::simd
