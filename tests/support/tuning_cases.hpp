#pragma once

#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim::test {

/// For seeded random ops on `presets` in turn: how much slower the default tiling is than the best
/// of `candidates`.
std::vector<double> default_tiling_gaps(const std::vector<std::string>& presets, int shapes,
                                        int candidates);

struct TilingCase {
  /// A preset's name, or YAML.
  std::string machine;
  /// The keys of one op.
  std::string op;
};

/// A random op on an NPU: a preset for every fourth seed, and else a random one.
TilingCase npu_tiling_case(Count seed);

/// How much slower the default tiling is than the best of a wide search. That search pins each key
/// to each of its values and then walks on from the fastest, so it does not rest on the estimate's
/// order as `tune` does.
double gap_to_wide_search(const TilingCase& test);

}  // namespace xsim::test
