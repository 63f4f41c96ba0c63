#include "sim/machine/arithmetic_path.hpp"

#include <fmt/format.h>

namespace xsim {

ArithmeticPath path_for(const Machine& machine, Dtype activations) {
  using enum Dtype;
  const VectorShape& lanes = machine.require(Role::vector_unit).can.vector;
  if (machine.find(Role::matrix_unit) != nullptr && machine.stack.library.uses_matrix_units) {
    const auto arrays_have = [&](Dtype dtype) {
      return machine.array_for(dtype)->can.array.rates.has(dtype);
    };
    if (arrays_have(activations)) return {false, activations};
    if (const auto stored = info(activations).stored_as; stored && arrays_have(*stored))
      return {false, *stored};
    // Eight bits or fewer widen to sixteen without loss. bf16 and fp16 do not fit in each other.
    for (const Dtype wider : {fp16, bf16}) {
      if (is_quantised(activations) && !lanes.rates.has(activations) && arrays_have(wider))
        return {false, wider};
    }
    if (const auto fallback = machine.stack.library.fallback_dtype;
        fallback && arrays_have(*fallback))
      return {false, *fallback, true};
  }
  return lanes_path(machine, activations);
}

ArithmeticPath lanes_path(const Machine& machine, Dtype activations) {
  return {true, machine.require(Role::vector_unit).can.vector.computes_in(activations)};
}

const Component& unit_on(const Machine& machine, ArithmeticPath path) {
  return path.on_lanes ? machine.require(Role::vector_unit) : *machine.array_for(path.dtype);
}

double peak_flops_on(const Machine& machine, ArithmeticPath path) {
  return path.on_lanes ? machine.peak_vector_flops(path.dtype) : machine.peak_flops(path.dtype);
}

std::string fallback_note(const Machine& machine, Dtype activations) {
  const ArithmeticPath path = path_for(machine, activations);
  const bool misses_array = path.on_lanes && machine.find(Role::matrix_unit) != nullptr;
  const std::string_view name = info(activations).name;
  if (misses_array && !machine.stack.library.uses_matrix_units)
    return "the stack does not use the matrix units, so all runs on the vector lanes";
  if (const auto fallback = machine.stack.library.fallback_dtype; fallback && misses_array) {
    return fmt::format(
        "the matrix units have neither {} nor stack.fallback_dtype, {}, so it runs on the vector "
        "lanes, in {}",
        name, info(*fallback).name, info(path.dtype).name);
  }
  if (path.is_fallback) {
    return fmt::format(
        "the matrix units have no {}, so the vector lanes convert it to {} for them "
        "(stack.fallback_dtype)",
        name, info(path.dtype).name);
  }
  if (path.dtype == activations)
    return misses_array
               ? fmt::format("the matrix units have no {}, so it runs on the vector lanes", name)
               : "";
  return fmt::format(
      "the machine has no {} arithmetic, so it is converted to {} and runs on the {}", name,
      info(path.dtype).name,
      !path.on_lanes ? "matrix units"
      : misses_array ? "vector lanes, without the matrix units"
                     : "vector lanes");
}

}  // namespace xsim
