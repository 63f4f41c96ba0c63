#pragma once

#include "sim/ir/tile/trace.hpp"
#include "sim/machine/machine.hpp"
#include "sim/studies/validate/measurements.hpp"

namespace xsim {

/// By HostWork.
using HostCharges = std::array<double, host_work_names.size()>;

/// How often one run of a case pays each of the host's overheads, counted in its trace. The chip
/// is idle meanwhile, so these add to its time and a fit need not simulate them.
HostCharges host_charges(const Machine& machine, const Case& subject);

}  // namespace xsim
