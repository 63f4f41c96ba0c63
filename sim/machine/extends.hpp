#pragma once

#include "sim/base/node.hpp"

namespace xsim {

/// Reads a YAML file, or translates a SCALE-Sim .cfg file.
Node read_machine_file(const std::string& path);

/// Replaces `extends` in a machine, and in each of its components, by what it names. A file that
/// is one component becomes a machine of that component, named "memory".
Node expand_machine(Node document);
/// Expands `extends` in a machine's `stack`, which may also be just a name. The resulting map's
/// `text` is the last file of the chain.
void expand_stack(Node& machine);

/// Expands `extends` in one component. A `type` that names a bundled part extends that part.
Node expand_component(Node component);
/// Drops all keys but `count` and `next`, for a component that changes its type or part.
void keep_only_wiring(Node& component);

}  // namespace xsim
