#pragma once

#include "sim/studies/crossover/variant.hpp"

namespace xsim {

constexpr std::array<std::string_view, 5> dispatch_questions{"library", "threads", "attention",
                                                             "fusion", "device"};

struct DispatchSetup {
  /// Empty for all that apply.
  std::vector<std::string> questions;
  /// The thread count to compare with one thread; 0 for all cores.
  Count threads = 0;
  std::vector<std::string> accelerators;
  Offload offload;
};

/// For each op of a list that the axis changes, or for a whole LLM. `usual` is the workload as the
/// user gave it, on the host.
std::vector<Contest> dispatch_contests(const Variant& usual, const Axis& axis,
                                       const DispatchSetup& setup);

}  // namespace xsim
