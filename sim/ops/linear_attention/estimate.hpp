#pragma once

#include "sim/ops/common/recurrence.hpp"
#include "sim/ops/linear_attention/linear_attention.hpp"

namespace xsim {

/// For ranking plans only.
ScanCost estimate(const LinearAttentionTask& task, const ScanPlan& plan, const Precision& precision,
                  const Target& target);

}  // namespace xsim
