#pragma once

#include "sim/compile/lowering/backend.hpp"

namespace xsim {

const Backend& npu_backend();
const Backend& gpu_backend();
const Backend& cpu_backend();

/// Cores that work straight from their caches are a CPU's, and SIMT lanes a GPU's.
inline const Backend& backend_of(const Machine& machine) {
  if (machine.is_cpu()) return cpu_backend();
  const Component* lanes = machine.find(Role::vector_unit);
  return lanes != nullptr && lanes->can.vector.simt ? gpu_backend() : npu_backend();
}

inline double peak_flops(const Machine& machine, Dtype activations, Dtype weights) {
  return backend_of(machine).peak_flops(machine, activations, weights);
}

}  // namespace xsim
