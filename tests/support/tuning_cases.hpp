#pragma once

#include <string>
#include <vector>

namespace xsim::test {

/// For seeded random ops on `presets` in turn: how much slower the default tiling is than the best
/// of `candidates`.
std::vector<double> default_tiling_gaps(const std::vector<std::string>& presets, int shapes,
                                        int candidates);

}  // namespace xsim::test
