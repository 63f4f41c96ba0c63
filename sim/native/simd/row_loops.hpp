#pragma once

#include "sim/native/simd/vectors.hpp"

namespace xsim::kernels::simd {

/// Softmax, norm, the element-wise functions and conversions.
template <class Isa>
struct RowLoops {
  using V = Vectors<Isa>;
  using Floats = typename V::Floats;
  static constexpr int lanes = V::lanes;
  static constexpr float lowest = -3e38F;

  static Floats gated(Floats value, Floats gate) {
    return value / (1 + V::exp(Isa::min(V::splat(88), -gate)));
  }
  static Floats silu(Floats x) { return gated(x, x); }
  /// The tanh form: (1 + tanh(u)) / 2 is the sigmoid of 2u.
  static Floats gelu(Floats x) { return gated(x, x * (1.59576912F + 0.0713548163F * x * x)); }

  template <class Value>
  static float largest(const Value* values, Count count) {
    return V::reduce(
        values, count, lowest, [](Floats x) { return x; },
        [](Floats a, Floats b) { return Isa::max(a, b); });
  }

  /// Stores exp(factor * (value - shift)), and returns the sum.
  template <class Value>
  static float exponentiate(Value* to, const Value* from, Count count, float factor, float shift) {
    Floats sums{};
    Count at = 0;
    for (; at + lanes <= count; at += lanes) {
      const Floats power = V::exp((V::load(from + at) - shift) * factor);
      V::store(to + at, power);
      sums += power;
    }
    const float sum = V::total(sums)[0];
    if (at == count) return sum;
    const Floats power = V::exp((V::load_part(from + at, count - at, lowest) - shift) * factor);
    V::store_part(to + at, power, count - at);
    return sum + V::total(power)[0];
  }

  template <class To, class From>
  static void scale(To* to, const From* from, float factor, Count count) {
    V::map(
        to, count, [factor](Floats x) { return x * factor; }, from);
  }

  template <class Value>
  static void softmax(Value* to, const Value* from, Count count) {
    scale(to, to, 1 / exponentiate(to, from, count, 1, largest(from, count)), count);
  }

  template <class Value>
  static void rms_norm(Value* to, const Value* from, const Value* gains, Count count) {
    const float squares = V::reduce(
        from, count, 0, [](Floats x) { return x * x; }, [](Floats a, Floats b) { return a + b; });
    const float factor = 1 / __builtin_sqrtf(squares / static_cast<float>(count) + norm_epsilon);
    V::map(
        to, count, [factor](Floats x, Floats gain) { return x * factor * gain; }, from, gains);
  }

  template <class Value>
  static bool map_values(VectorFunction function, const RowOperands& operands) {
    auto* result = reinterpret_cast<Value*>(operands.result);
    const auto* first = reinterpret_cast<const Value*>(operands.first);
    const auto* second = reinterpret_cast<const Value*>(operands.second);
    const Count cols = operands.cols;
    const Count count = operands.rows * cols;
    const auto unary = [&](auto body) { V::map(result, count, body, first); };
    const auto binary = [&](auto body) { V::map(result, count, body, first, second); };
    const auto each_row = [&](auto body) {
      for (Count at = 0; at < count; at += cols) body(result + at, first + at);
    };
    const auto sum = [](Floats a, Floats b) { return a + b; };
    using enum VectorFunction;
    switch (function) {
      case add: binary(sum); break;
      case multiply: binary([](Floats a, Floats b) { return a * b; }); break;
      case swiglu: binary([](Floats gate, Floats up) { return RowLoops::silu(gate) * up; }); break;
      case relu: unary([](Floats x) { return Isa::max(Floats{}, x); }); break;
      case silu: unary([](Floats x) { return RowLoops::silu(x); }); break;
      case gelu: unary([](Floats x) { return RowLoops::gelu(x); }); break;
      case bias:
        each_row([&](Value* to, const Value* from) { V::map(to, cols, sum, from, second); });
        break;
      case softmax:
        each_row([&](Value* to, const Value* from) { RowLoops::softmax(to, from, cols); });
        break;
      case rms_norm:
        each_row([&](Value* to, const Value* from) { RowLoops::rms_norm(to, from, second, cols); });
        break;
      default: return false;
    }
    return true;
  }

  static bool map_rows(VectorFunction function, Dtype dtype, const RowOperands& operands) {
    if (dtype == Dtype::fp32) return map_values<float>(function, operands);
    return dtype == Dtype::bf16 && map_values<Bf16>(function, operands);
  }

  static void widen(Dtype dtype, const std::byte* from, float* to, Count count) {
    const auto copy = [&](const auto* values) {
      V::map(
          to, count, [](Floats x) { return x; }, values);
    };
    if (dtype == Dtype::fp32) copy(reinterpret_cast<const float*>(from));
    if (dtype == Dtype::bf16) copy(reinterpret_cast<const Bf16*>(from));
    if (dtype == Dtype::int8) copy(reinterpret_cast<const std::int8_t*>(from));
  }

  static void narrow(Dtype dtype, const float* from, float factor, std::byte* to, Count count) {
    if (dtype == Dtype::fp32) scale(reinterpret_cast<float*>(to), from, factor, count);
    if (dtype == Dtype::bf16) scale(reinterpret_cast<Bf16*>(to), from, factor, count);
    if (dtype == Dtype::int8) scale(reinterpret_cast<std::int8_t*>(to), from, factor, count);
  }

  static void scale_integers(float* sums, std::int32_t offset, float factor, Count count) {
    const auto convert = [=](Floats bits) {
      return V::floats(reinterpret_cast<typename V::Ints>(bits) - offset) * factor;
    };
    V::map(sums, count, convert, sums);
  }

  static std::int32_t sum_bytes(const std::int8_t* values, Count count) {
    using Ints = typename V::Ints;
    const auto add = [](Ints sums, Ints bytes) {
      if constexpr (Isa::has_vnni) {
        return Isa::add_byte_products(sums, Ints{} + 0x01010101, bytes);
      } else {
        const auto at = [&](int shift) {
          return reinterpret_cast<Ints>(reinterpret_cast<typename V::Bits>(bytes) << shift) >> 24;
        };
        return sums + at(0) + at(8) + at(16) + at(24);
      }
    };
    Ints sums{};
    Count at = 0;
    for (; at + V::bytes <= count; at += V::bytes) sums = add(sums, V::read(values + at));
    const auto rest = V::template first_of<std::int8_t, V::bytes>(values + at, count - at);
    return V::total(add(sums, V::read(rest.data())))[0];
  }

  static void swiglu_pairs(float* values, Count pairs) {
    const auto apply = [](const float* from) {
      const Floats first = V::load(from);
      const Floats second = V::load(from + lanes);
      return silu(V::shuffled(first, second, [](int lane) { return 2 * lane; })) *
             V::shuffled(first, second, [](int lane) { return 2 * lane + 1; });
    };
    Count at = 0;
    for (; at + lanes <= pairs; at += lanes) V::store(values + at, apply(values + 2 * at));
    if (at == pairs) return;
    std::array<float, 2 * lanes> padded{};
    std::memcpy(padded.data(), values + 2 * at, 2 * (pairs - at) * sizeof(float));
    V::store_part(values + at, apply(padded.data()), pairs - at);
  }

  static void online_softmax(float* scores, Count count, float factor, SoftmaxState& state,
                             float* output, Count output_count) {
    const Count whole = round_up(count, lanes);
    float* last = scores + whole - lanes;
    const auto is_seen = V::lane_numbers() < static_cast<float>(count + lanes - whole);
    V::store(last, is_seen ? V::load(last) : V::splat(lowest));
    const float top = largest(scores, whole);
    if (top > state.largest) {
      if (state.sum > 0) {
        const float correction = V::exp(V::splat((state.largest - top) * factor))[0];
        scale(output, output, correction, output_count);
        state.sum *= correction;
      }
      state.largest = top;
    }
    state.sum += exponentiate(scores, scores, whole, factor, state.largest);
    V::store(last, is_seen ? V::load(last) : Floats{});
  }
};

}  // namespace xsim::kernels::simd
