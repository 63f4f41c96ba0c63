#pragma once

#include "sim/native/simd/vectors.hpp"

namespace xsim::kernels::simd {

/// Loops that keep one resource busy, for the probe.
template <class Isa>
struct ProbeLoops {
  using V = Vectors<Isa>;
  static constexpr int unrolling = 8;

  [[gnu::flatten]] static float fma_loop(Count iterations, bool is_chain) {
    constexpr int chains = InstructionSet::fma_chains;
    // The factor depends on an argument so that the compiler cannot work the loop out.
    const auto factor = V::splat(1 / static_cast<float>(iterations + 1));
    std::array<typename V::Floats, chains> sums{};
    unrolled<chains>([&](auto i) { sums[i] = factor + static_cast<float>(i); });
    if (is_chain) {
      for (Count iteration = 0; iteration < iterations; ++iteration)
        unrolled<chains>([&](auto) { sums[0] = sums[0] * factor + factor; });
    } else {
      for (Count iteration = 0; iteration < iterations; ++iteration)
        unrolled<chains>([&](auto i) { sums[i] = sums[i] * factor + factor; });
    }
    typename V::Floats all{};
    unrolled<chains>([&](auto i) { all += sums[i]; });
    return all[0];
  }

  [[gnu::flatten]] static std::int32_t read(const std::byte* from, Count bytes) {
    std::array<typename V::Ints, unrolling> seen{};
    for (const std::byte* end = from + bytes; from < end; from += unrolling * V::bytes)
      unrolled<unrolling>([&](auto i) { seen[i] ^= V::read(from + i * V::bytes); });
    typename V::Ints all{};
    unrolled<unrolling>([&](auto i) { all ^= seen[i]; });
    return V::across(all, [](auto a, auto b) { return a ^ b; })[0];
  }

  [[gnu::flatten]] static void write(std::byte* to, Count bytes) {
    for (const std::byte* end = to + bytes; to < end; to += unrolling * V::bytes)
      unrolled<unrolling>([&](auto i) { V::write(to + i * V::bytes, V::splat(1)); });
  }
};

}  // namespace xsim::kernels::simd
