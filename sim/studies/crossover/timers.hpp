#pragma once

#include "sim/jobs/workers.hpp"
#include "sim/studies/crossover/metric.hpp"
#include "sim/studies/crossover/trials.hpp"
#include "sim/studies/validate/measurements.hpp"

namespace xsim {

/// Runs one batch on the simulated machine.
Timer simulated_timer(const Axis& axis, Metric metric, Fidelity fidelity, const Workers& workers);
/// Runs the reference kernels on this computer. `noisy` counts the timings that were noisy.
Timer native_timer(const Axis& axis, Count& noisy);
/// The values at which the file has a time for both sides of a contest of one op.
Curve recorded_curve(const Contest& contest, const Axis& axis, const Measurements& of_baseline,
                     const Measurements& of_variant);

}  // namespace xsim
