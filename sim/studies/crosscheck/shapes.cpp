#include "sim/studies/crosscheck/shapes.hpp"

#include <fmt/core.h>

#include <optional>

namespace xsim {
namespace {

/// Larger ops would take too long to simulate.
constexpr Count max_macs = 200'000'000;
constexpr Count max_values = 12'000'000;
/// Below this an op is all call.
constexpr Count min_work = 4096;

class ShapeDrawer {
 public:
  ShapeDrawer(Count seed, bool has_library)
      : state_(scramble(static_cast<std::uint64_t>(seed))), has_library_(has_library) {}

  /// Draws again while the op is too large or too small.
  std::string draw(Count index) {
    // Neighbours are of one kind, so that even and odd rows have the same mix.
    const Count kind = index / 2 % 10;
    for (;;) {
      is_ragged_ = chance(0.5);
      const std::optional<std::string> keys = kind < 4    ? matmul()
                                              : kind == 4 ? ffn()
                                              : kind < 7  ? attention()
                                                          : rows();
      if (keys) return *keys + (chance(0.75) ? ", threads: 1" : "");
    }
  }

 private:
  double uniform() { return real(static_cast<Count>(scramble(state_++) >> 11)) * 0x1p-53; }
  bool chance(double share) { return uniform() < share; }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[static_cast<Count>(uniform() * real(std::ssize(values)))];
  }
  /// Log-uniform. Unless the op is ragged, a multiple of `grain`.
  Count size(Count low, Count high, Count grain = 32) {
    const Count value = rounded(real(low) * std::pow(real(high) / real(low), uniform()));
    return is_ragged_ || value < grain / 2 ? value : round_up(value, grain);
  }
  Count tokens(Count high) { return chance(0.3) ? 1 : size(2, high, 16); }

  static std::optional<std::string> if_suited(Count macs, Count values, std::string keys) {
    if (macs > max_macs || values > max_values || std::max(macs, values) < min_work)
      return std::nullopt;
    return keys;
  }

  std::optional<std::string> matmul() {
    const std::string_view dtype = one_of({"fp32", "fp32", "bf16", "int8", "q4_k"});
    const bool is_q4 = dtype == "q4_k";
    const Count m = tokens(is_q4 ? 16 : 1024);
    const Count n = size(16, 4096);
    const Count k = round_up(size(32, 4096), is_q4 ? 256 : 1);
    const Count batch = chance(0.1) ? size(2, 16, 1) : 1;
    std::string keys = fmt::format("op: matmul, m: {}, n: {}, k: {}, batch: {}, {}: {}", m, n, k,
                                   batch, is_q4 ? "weight_dtype" : "dtype", dtype);
    if (dtype != "int8" && chance(0.2)) {
      keys += fmt::format(", epilogue: {}", one_of({"bias", "relu", "gelu"}));
    } else if (dtype == "fp32" && chance(0.2) && has_library_) {
      keys += ", strategy: library";
    }
    return if_suited(batch * m * n * k, batch * (m * k + n * k + m * n), keys);
  }

  std::optional<std::string> ffn() {
    const std::string_view dtype = one_of({"fp32", "bf16", "q4_k"});
    const bool is_q4 = dtype == "q4_k";
    const Count m = tokens(is_q4 ? 8 : 256);
    const Count hidden = round_up(size(64, 2048), is_q4 ? 256 : 1);
    const Count intermediate = round_up(size(hidden, 4 * hidden), is_q4 ? 256 : 1);
    const bool fused = chance(0.5);
    return if_suited(
        3 * m * hidden * intermediate, 3 * hidden * intermediate,
        fmt::format("op: ffn, m: {}, hidden: {}, intermediate: {}, fused: {}, {}: {}", m, hidden,
                    intermediate, fused, is_q4 ? "weight_dtype" : "dtype", dtype));
  }

  std::optional<std::string> attention() {
    const Count kv_heads = one_of({1, 2, 4, 8});
    const Count heads = kv_heads * one_of({1, 1, 2, 4});
    const Count width = is_ragged_ ? one_of({64, 80, 96, 128}) : one_of({64, 128});
    const Count queries = chance(0.5) ? 1 : size(8, 512, 16);
    const Count keys = queries > 1 && chance(0.6) ? queries : queries + size(32, 4096) - 1;
    const bool causal = queries > 1 && chance(0.6);
    const bool fused = chance(0.8);
    return if_suited(2 * heads * queries * keys * width, 2 * kv_heads * keys * width,
                     fmt::format("op: attention, heads: {}, kv_heads: {}, head_dim: {}, q_len: {}, "
                                 "kv_len: {}, causal: {}, fused: {}, dtype: {}",
                                 heads, kv_heads, width, queries, keys, causal, fused,
                                 one_of({"fp32", "bf16"})));
  }

  std::optional<std::string> rows() {
    const std::string_view kind = one_of({"softmax", "norm", "swiglu", "elementwise"});
    const Count m = size(1, 1024, 1);
    const Count n = size(64, 8192);
    std::string keys =
        fmt::format("op: {}, m: {}, n: {}, dtype: {}", kind, m, n, one_of({"fp32", "bf16"}));
    if (kind == "elementwise")
      keys += fmt::format(", function: {}", one_of({"add", "multiply", "relu", "silu", "gelu"}));
    return if_suited(0, 3 * m * n, keys);
  }

  std::uint64_t state_;
  bool has_library_;
  bool is_ragged_ = false;
};

}  // namespace

std::string seeded_shapes(Count count, Count seed, bool has_library) {
  ShapeDrawer drawer(seed, has_library);
  std::string text = fmt::format(
      "# The shapes of `xsim crosscheck --seed {}`.\nversion: 1\nname: shapes\ndtype: fp32\nops:\n",
      seed);
  for (Count i = 0; i < count; ++i) text += fmt::format("  - {{{}}}\n", drawer.draw(i));
  return text;
}

}  // namespace xsim
