#pragma once

#include <string>
#include <vector>

#include "tests/support/exact_record.hpp"

namespace xsim::test {

struct TilingCase {
  /// A preset's name, or YAML.
  std::string machine;
  /// The keys of one op.
  std::string op;
};

/// Seeded random ops on `presets` in turn.
std::vector<TilingCase> preset_tiling_cases(const std::vector<std::string>& presets, int shapes);

/// How much slower the default tiling is than the best of `candidates`. On a CPU, `fast` errs by as
/// much as these gaps, so `exact` judges there.
double gap_to_tune(const TilingCase& test, int candidates);

/// The gaps that the tests check. The CPU's are from the record, which has `recorded_tilings`.
std::vector<double> tested_tiling_gaps(const ExactRecord& record);
std::vector<FidelityCase> recorded_tilings();

/// A random op on an NPU: a preset for every fourth seed, and else a random one.
TilingCase npu_tiling_case(Count seed);

/// How much slower the default tiling is than the best of a wide search. That search pins each key
/// to each of its values and then walks on from the fastest, so it does not rest on the estimate's
/// order as `tune` does.
double gap_to_wide_search(const TilingCase& test);

}  // namespace xsim::test
