#pragma once

#include "sim/native/simd/vectors.hpp"

namespace xsim::kernels::simd {

/// Packing, the register micro-kernel and dot products, in one of the ways of arithmetic.hpp.
template <class Isa, class Arithmetic>
struct MatmulLoops {
  using V = Vectors<Isa>;
  using Words = typename Arithmetic::Words;
  using Sums = typename Arithmetic::Sums;
  static constexpr int lanes = V::lanes;
  static constexpr int step = lanes * Arithmetic::values_per_word;
  static constexpr int dot_cols = 4;

  template <class Value>
  static const Value* row_of(const std::byte* first, Count pitch, Count row) {
    return reinterpret_cast<const Value*>(first + row * pitch);
  }

  template <class Value>
  static std::array<Value, step> padded(const Value* from, Count count) {
    return V::template first_of<Value, step>(from, count);
  }

  template <class Value>
  static void pack_input(const Packing& job) {
    const Count depth = job.depth;
    for (Count row = 0; row < job.rows; ++row) {
      const auto* from = row_of<Value>(job.from, job.from_pitch, row);
      const std::byte* ahead = job.from + (row + 4 < job.rows ? row + 4 : row) * job.from_pitch;
      std::byte* to = job.to + row * job.to_pitch;
      Count at = 0;
      for (; at + step <= depth; at += step, to += V::bytes) {
        __builtin_prefetch(ahead + at * sizeof(Value));
        V::write(to, Arithmetic::input(from + at));
      }
      if (at < depth) V::write(to, Arithmetic::input(padded(from + at, depth - at).data()));
    }
  }

  /// Columns past the last repeat it; nothing reads their sums.
  template <class Value>
  [[gnu::flatten]] static void pack_weights(const Packing& job) {
    const Count depth = job.depth;
    for (Count first = 0; first < round_up(job.rows, 2 * lanes); first += lanes) {
      std::array<const Value*, lanes> rows{};
      for (Count i = 0; i < lanes; ++i) {
        rows[i] = row_of<Value>(job.from, job.from_pitch,
                                first + i < job.rows ? first + i : job.rows - 1);
      }
      const Count ahead = first + 2 * lanes <= job.rows ? lanes * job.from_pitch : 0;
      std::byte* to = job.to + first / (2 * lanes) * job.to_pitch + first / lanes % 2 * V::bytes;
      const auto iteration = [&](auto load) {
        std::array<Words, lanes> square{};
        unrolled<lanes>([&](auto i) { square[i] = load(rows[i]); });
        V::transpose(square);
        unrolled<lanes>([&](auto i) { V::write(to + i * 2 * V::bytes, square[i]); });
        to += lanes * 2 * V::bytes;
      };
      Count at = 0;
      for (; at + step <= depth; at += step) {
        iteration([&](const Value* row) {
          __builtin_prefetch(reinterpret_cast<const std::byte*>(row + at) + ahead, 0, 2);
          return Arithmetic::weights(row + at);
        });
      }
      if (at == depth) continue;
      iteration([&](const Value* row) {
        return Arithmetic::weights(padded(row + at, depth - at).data());
      });
    }
  }

  /// `Stored` is float for packed words.
  template <class Stored, int rows, bool may_prefetch>
  [[gnu::flatten, gnu::noinline]] static void micro_kernel(const Product& job, Count row,
                                                           Count panel) {
    const std::byte* weights = job.weights + panel * job.panel_pitch;
    const std::byte* input = job.input + row * job.input_pitch;
    const Count pitch = job.sum_pitch;
    std::byte* results = job.sums + row * pitch + panel * 2 * V::bytes;
    std::array<Sums, 2 * rows> sums{};
    unrolled<rows>([&](auto i) { __builtin_prefetch(results + i * pitch); });
    const Count words = ceil_div(job.depth, Arithmetic::values_per_word);
    // Prefetch the following weight rows in address order, or else only what is loaded anyway.
    constexpr Count panel_bytes = 2 * lanes * sizeof(Stored);
    const bool looks_ahead = job.prefetches && row == 0;
    const std::byte* ahead =
        looks_ahead ? job.weights + words * (job.weight_pitch + panel * panel_bytes) : weights;
    const Count ahead_step = looks_ahead ? panel_bytes : 0;
#pragma GCC unroll 2
    for (Count word = 0; word < words; ++word, weights += job.weight_pitch) {
      if constexpr (may_prefetch) {
        unrolled<(panel_bytes + 63) / 64>(
            [&](auto line) { __builtin_prefetch(ahead + 64 * line, 0, 2); });
        ahead += ahead_step;
      }
      const Words left = V::load(reinterpret_cast<const Stored*>(weights));
      const Words right = V::load(reinterpret_cast<const Stored*>(weights) + lanes);
      unrolled<rows>([&](auto i) {
        const Words factor = Isa::broadcast(row_of<float>(input, job.input_pitch, i) + word);
        sums[2 * i] = Arithmetic::multiply_add(sums[2 * i], factor, left);
        sums[2 * i + 1] = Arithmetic::multiply_add(sums[2 * i + 1], factor, right);
      });
    }
    const bool accumulates = job.accumulates;
    unrolled<2 * rows>([&](auto i) {
      std::byte* to = results + i / 2 * pitch + i % 2 * V::bytes;
      V::write(to, accumulates ? sums[i] + V::template read<Sums>(to) : sums[i]);
    });
  }

  /// A panel of the weights stays in the first cache while the input's rows pass.
  template <class Stored, bool may_prefetch = false>
  static void multiply(const Product& job) {
    constexpr int maximum = Isa::micro_rows;
    for (Count panel = 0; panel * 2 * lanes < job.cols; ++panel) {
      Count row = 0;
      // A two-row remainder would stall on its accumulators, so eight rows run as two blocks of
      // four.
      for (; job.rows - row >= maximum && job.rows - row != maximum + 2; row += maximum)
        micro_kernel<Stored, maximum, may_prefetch>(job, row, panel);
      for (; job.rows - row >= 4; row += 4) micro_kernel<Stored, 4, may_prefetch>(job, row, panel);
      for (; job.rows - row >= 2; row += 2) micro_kernel<Stored, 2, may_prefetch>(job, row, panel);
      if (row < job.rows) micro_kernel<Stored, 1, may_prefetch>(job, row, panel);
    }
  }

  template <class Value, int rows>
  [[gnu::flatten]] static void dot_tile(const Product& job, Count row, Count col) {
    std::array<const Value*, dot_cols> weights{};
    unrolled<dot_cols>([&](auto j) {
      weights[j] =
          row_of<Value>(job.weights, job.weight_pitch, col + j < job.cols ? col + j : job.cols - 1);
    });
    const std::byte* input = job.input + row * job.input_pitch;
    std::array<std::array<Sums, dot_cols>, rows> sums{};
    const auto iteration = [&](auto load) {
      unrolled<dot_cols>([&](auto j) {
        const Words words = load(weights[j]);
        unrolled<rows>([&](auto i) {
          sums[i][j] = Arithmetic::multiply_add(
              sums[i][j], V::template read<Words>(input + i * job.input_pitch), words);
        });
      });
      input += V::bytes;
    };
    Count at = 0;
    const auto whole_step = [&](const Value* from) { return Arithmetic::weights(from + at); };
    if (job.prefetches && row == 0) {
      const auto* ahead = reinterpret_cast<const std::byte*>(weights[0]) + 4 * KiB;
      for (; at + step <= job.depth; at += step, ahead += dot_cols * step * sizeof(Value)) {
        unrolled<(dot_cols * step * sizeof(Value) + 63) / 64>(
            [&](auto line) { __builtin_prefetch(ahead + 64 * line); });
        iteration(whole_step);
      }
    }
    for (; at + step <= job.depth; at += step) iteration(whole_step);
    if (at < job.depth) {
      iteration([&](const Value* from) {
        return Arithmetic::weights(padded(from + at, job.depth - at).data());
      });
    }
    unrolled<rows>([&](auto i) {
      auto [a, b, c, d] = sums[i];
      V::transpose_fours(a, b, c, d);
      const Sums totals = V::template total<dot_cols>((a + b) + (c + d));
      std::memcpy(job.sums + (row + i) * job.sum_pitch + col * 4, &totals, dot_cols * 4);
    });
  }

  /// Writes sums up to a multiple of four columns.
  template <class Value>
  static void dots(const Product& job) {
    for (Count col = 0; col < job.cols; col += dot_cols) {
      Count row = 0;
      if constexpr (Isa::registers >= 32) {
        for (; row + 4 <= job.rows; row += 4) dot_tile<Value, 4>(job, row, col);
        if (row + 3 == job.rows) dot_tile<Value, 3>(job, std::exchange(row, job.rows), col);
      }
      for (; row + 2 <= job.rows; row += 2) dot_tile<Value, 2>(job, row, col);
      if (row < job.rows) dot_tile<Value, 1>(job, row, col);
    }
  }

  template <class Input, class Weight>
  static MatmulRoutines routines() {
    MatmulRoutines all{Arithmetic::values_per_word, Arithmetic::weight_offset, pack_input<Input>,
                       pack_weights<Weight>,        multiply<float>,           dots<Weight>};
    if constexpr (Arithmetic::values_per_word == 1) all.mix = multiply<Weight, true>;
    return all;
  }
};

}  // namespace xsim::kernels::simd
