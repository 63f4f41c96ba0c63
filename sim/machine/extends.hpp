#pragma once

#include "sim/base/node.hpp"

namespace xsim {

/// YAML, or what a SCALE-Sim .cfg file amounts to.
Node read_machine_file(const std::string& path);

/// Replaces `extends` in a machine, and in each of its components, by what it names. A file that
/// is one component becomes a machine of that component, named "memory".
Node expand_machine(Node document);
/// The same for its `stack`, which may also be just a name. The map that results has the last file
/// of the chain as its text.
void expand_stack(Node& machine);

/// The same for one component. A `type` that names a bundled part extends that part.
Node expand_component(Node component);
/// For a component that becomes another type or part, whose keys may not fit.
void keep_only_wiring(Node& component);

}  // namespace xsim
