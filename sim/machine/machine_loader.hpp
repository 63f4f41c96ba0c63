#pragma once

#include <span>

#include "sim/input/yaml_reader.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Loads a machine by path or bundled name. A bundled part, such as "ddr5", stands for a machine
/// of that part alone.
Machine load_machine(const std::string& name, std::span<const Override> overrides = {});
Machine build_machine(Node document, std::span<const Override> overrides = {});
/// A machine that `throttles`, at another clock and the voltage for it.
Machine at_clock(const Machine& machine, double hertz);

/// The declarations of a machine's own keys, of its `stack`, and of the keys of every component.
const std::vector<Parameter>& machine_parameters();
const std::vector<Parameter>& stack_parameters();
const std::vector<Parameter>& common_component_parameters();

}  // namespace xsim
