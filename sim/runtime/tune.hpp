#pragma once

#include "sim/runtime/tile_search.hpp"

namespace xsim {

/// Simulates up to `candidates` tilings of each distinct task.
TuneResult tune(const Machine& machine, Workload workload, Count candidates, Fidelity fidelity,
                const Workers& workers = {});

}  // namespace xsim
