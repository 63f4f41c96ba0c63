#pragma once

#include "sim/studies/common/monitor.hpp"
#include "sim/studies/run/study.hpp"

namespace xsim::studies {

/// What `run` and `replay` share: calls `simulation` with `options` and the recorders.
[[nodiscard]] RunResponse recorded_run(
    const Machine& machine, const Recording& recording, RunOptions options, Monitor& monitor,
    const std::function<RunResult(const RunOptions&)>& simulation);

}  // namespace xsim::studies
