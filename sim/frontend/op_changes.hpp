#pragma once

#include "sim/input/yaml_reader.hpp"

namespace xsim {

/// The kind of an op of a list, as written.
std::string kind_of(const Node& op);

/// Applies `ops.NAME.KEY` to one listed op, and `ops.KEY` or `KEY` to all that take the key. A
/// matmul's `size` is its m, n and k. Returns false for a change that is not meant for ops.
bool change_ops(Node& workload, const Override& change);

}  // namespace xsim
