#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "sim/native/formats.hpp"
#include "sim/native/routines.hpp"

// The loops in this folder are written once, on the compiler's vector types. `Isa` names those
// types and the few operations that need an instruction set's own intrinsics. Every function here
// depends on it, so the linker cannot mistake one instruction set's code for another's.
namespace xsim::kernels::simd {

/// Calls `body` with each index below `count` as a constant, so that arrays stay in registers.
template <int count, class Body>
[[gnu::always_inline]] inline void unrolled(Body body) {
  [&]<int... index>(std::integer_sequence<int, index...>) __attribute__((always_inline)) {
    (body(std::integral_constant<int, index>{}), ...);
  }
  (std::make_integer_sequence<int, count>{});
}

template <class Isa>
struct Vectors {
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  using Bits = typename Isa::Bits;
  static constexpr int lanes = sizeof(Floats) / sizeof(float);
  static constexpr int bytes = sizeof(Floats);

  template <class Vector = Ints>
  static Vector read(const void* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  template <class Vector>
  static void write(void* to, Vector vector) {
    std::memcpy(to, &vector, sizeof vector);
  }

  /// Subtracting zero keeps the sign of -0, so the compiler may drop it.
  static Floats splat(float value) { return value - Floats{}; }
  static Floats floats(Ints values) { return __builtin_convertvector(values, Floats); }

  static Floats load(const float* from) { return read<Floats>(from); }
  static Floats load(const Bf16* from) { return Isa::load_bf16(from); }
  static Floats load(const std::int8_t* from) {
    Floats values{};
    for (int lane = 0; lane < lanes; ++lane) values[lane] = from[lane];
    return values;
  }

  static void store(float* to, Floats values) { write(to, values); }
  static void store(Bf16* to, Floats values) {
    if constexpr (requires { Isa::store_bf16(to, values); }) {
      Isa::store_bf16(to, values);
    } else {
      const auto bits = reinterpret_cast<Bits>(values);
      Isa::store_high_halves(to, bits + 0x7FFF + (bits >> 16 & 1));
    }
  }
  static void store(std::int8_t* to, Floats values) {
    Isa::store_low_bytes(to, rounded(Isa::min(splat(127), Isa::max(splat(-128), values))));
  }

  /// Copies `count` values of an array that is at most a vector long. Where there are no masks, a
  /// load of the whole array then waits for the small stores.
  template <class Value, std::size_t size>
  static std::array<Value, size> first_of(const Value* from, Count count) {
    std::array<Value, size> values{};
    if constexpr (requires { Isa::load_first(from, 0); }) {
      const Ints loaded = Isa::load_first(from, count * Count{sizeof(Value)});
      std::memcpy(values.data(), &loaded, sizeof values);
    } else {
      std::memcpy(values.data(), from, count * sizeof(Value));
    }
    return values;
  }

  /// Loads a partial vector, with `rest` in the other lanes.
  template <class Value>
  static Floats load_part(const Value* from, Count count, float rest) {
    return lane_numbers() < static_cast<float>(count)
               ? load(first_of<Value, lanes>(from, count).data())
               : splat(rest);
  }
  template <class Value>
  static void store_part(Value* to, Floats values, Count count) {
    std::array<Value, lanes> padded{};
    store(padded.data(), values);
    if constexpr (requires { Isa::load_first(to, 0); }) {
      Isa::template store_first<sizeof padded>(to, padded.data(), count * Count{sizeof(Value)});
    } else {
      std::memcpy(to, padded.data(), count * sizeof(Value));
    }
  }

  static Floats lane_numbers() {
    return []<int... lane>(std::integer_sequence<int, lane...>) {
      return Floats{static_cast<float>(lane)...};
    }
    (std::make_integer_sequence<int, lanes>{});
  }

  /// result[i] = function(inputs[i]...), a vector at a time.
  template <class Result, class Function, class... Inputs>
  static void map(Result* result, Count count, Function function, const Inputs*... inputs) {
    Count at = 0;
#pragma GCC unroll 2
    for (; at + lanes <= count; at += lanes) store(result + at, function(load(inputs + at)...));
    if (at < count)
      store_part(result + at, function(load_part(inputs + at, count - at, 0)...), count - at);
  }

  /// Folds `term` of each value by `combine`. `neutral` is a value that changes nothing.
  template <class Value, class Term, class Combine>
  static float reduce(const Value* values, Count count, float neutral, Term term, Combine combine) {
    // Four chains hide the latency.
    std::array<Floats, 4> parts{splat(neutral), splat(neutral), splat(neutral), splat(neutral)};
    Count at = 0;
    for (; at + 4 * lanes <= count; at += 4 * lanes) {
      unrolled<4>(
          [&](auto i) { parts[i] = combine(parts[i], term(load(values + at + i * lanes))); });
    }
    Floats all = combine(combine(parts[0], parts[1]), combine(parts[2], parts[3]));
    for (; at + lanes <= count; at += lanes) all = combine(all, term(load(values + at)));
    if (at < count) all = combine(all, term(load_part(values + at, count - at, neutral)));
    return across(all, combine)[0];
  }

  /// Lane i of the result is lane source(i) of `first` followed by `second`.
  template <class Vector, class Source>
  static Vector shuffled(Vector first, Vector second, Source /*source*/) {
    return [&]<int... lane>(std::integer_sequence<int, lane...>) {
      return __builtin_shufflevector(first, second, Source{}(lane)...);
    }
    (std::make_integer_sequence<int, lanes>{});
  }

  /// Combines the lanes that are a multiple of `minimum` apart.
  template <int minimum = 1, int distance = lanes / 2, class Vector, class Combine>
  static Vector across(Vector values, Combine combine) {
    if constexpr (distance < minimum) {
      return values;
    } else {
      const Vector partners = shuffled(values, values, [](int lane) { return lane ^ distance; });
      return across<minimum, distance / 2>(combine(values, partners), combine);
    }
  }
  template <int minimum = 1, class Vector>
  static Vector total(Vector values) {
    return across<minimum>(values, [](Vector a, Vector b) { return a + b; });
  }

  /// Transposes each square of four lanes by four vectors.
  template <class Vector>
  [[gnu::always_inline]] static void transpose_fours(Vector& a, Vector& b, Vector& c, Vector& d) {
    const auto low = [](int i) { return (i & ~3) + (i & 3) / 2 + (i & 1) * lanes; };
    const auto high = [](int i) { return (i & ~3) + 2 + (i & 3) / 2 + (i & 1) * lanes; };
    const auto low_pairs = [](int i) { return (i & ~2) + (i & 2) / 2 * lanes; };
    const auto high_pairs = [](int i) { return (i | 2) + (i & 2) / 2 * lanes; };
    const std::array mixed{shuffled(a, b, low), shuffled(c, d, low), shuffled(a, b, high),
                           shuffled(c, d, high)};
    a = shuffled(mixed[0], mixed[1], low_pairs);
    b = shuffled(mixed[0], mixed[1], high_pairs);
    c = shuffled(mixed[2], mixed[3], low_pairs);
    d = shuffled(mixed[2], mixed[3], high_pairs);
  }

  template <int side = 4>
  [[gnu::always_inline]] static void transpose(std::array<Floats, lanes>& rows) {
    if constexpr (side == 4) {
      unrolled<lanes / 4>([&](auto i) {
        transpose_fours(rows[4 * i], rows[4 * i + 1], rows[4 * i + 2], rows[4 * i + 3]);
      });
    }
    if constexpr (side < lanes) {
      const auto upper = [](int i) { return (i & side) != 0 ? i - side + lanes : i; };
      const auto lower = [](int i) { return (i & side) != 0 ? i + lanes : i + side; };
      unrolled<lanes / 2>([&](auto pair) {
        const int row = pair / side * 2 * side + pair % side;
        const Floats first = rows[row];
        rows[row] = shuffled(first, rows[row + side], upper);
        rows[row + side] = shuffled(first, rows[row + side], lower);
      });
      transpose<2 * side>(rows);
    }
  }

  /// Adding this leaves a small number, rounded, in the low bits of the sum.
  static constexpr float rounder = 0x1.8p23F;
  static Ints rounded(Floats values) {
    return reinterpret_cast<Ints>(values + rounder) - reinterpret_cast<Ints>(splat(rounder));
  }

  /// For x up to 88, within 4e-6 of the result: 2^n times a Taylor series of the rest.
  static Floats exp(Floats x) {
    x = Isa::max(splat(-86), x);
    const Floats power = x * 1.44269504F + rounder;
    const Floats rest = x - (power - rounder) * 0.693147181F;
    Floats series = rest * (1.0F / 120) + 1.0F / 24;
    series = (((series * rest + 1.0F / 6) * rest + 0.5F) * rest + 1) * rest + 1;
    return reinterpret_cast<Floats>(reinterpret_cast<Bits>(series) +
                                    (reinterpret_cast<Bits>(power) << 23));
  }
};

}  // namespace xsim::kernels::simd
