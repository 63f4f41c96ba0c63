#pragma once

#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// Adds what all chips hold and read to `facts`, from the storages of one chip's share of a model
/// with so many `layers`.
void count_bytes(const Workload& workload, Count layers, LlmFacts& facts);

}  // namespace xsim
