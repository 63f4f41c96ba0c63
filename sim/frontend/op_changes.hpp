#pragma once

#include "sim/input/yaml_reader.hpp"

namespace xsim {

/// The kind of an op of a list, as written.
std::string kind_of(const Node& op);

/// Whether the key begins with `ops.`, or is a bare one that a listed op of `workload` takes.
bool is_op_override(const Override& change, const Node& workload);

/// Applies `ops.NAME.KEY` to one listed op, and `ops.KEY` or `KEY` to all that take the key. A
/// matmul's `size` is its m, n and k. Throws InputError if none takes it.
void change_ops(Node& workload, const Override& change);

}  // namespace xsim
