#pragma once

#include "sim/frontend/precision.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// The workload of a list of ops. An op's own dtypes go after `flags` and before `general`. Throws
/// InputError.
Workload build_ops_section(const Node& ops, const PrecisionChoice& flags,
                           const PrecisionChoice& general);

/// The keys that every op of a list may have.
const std::vector<Parameter>& common_op_parameters();

}  // namespace xsim
