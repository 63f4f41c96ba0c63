#pragma once

#include <vector>

#include "sim/runtime/roofline.hpp"

namespace xsim {

/// An op of an LLM reads its weights and its KV cache once in each layer of each step. This says
/// how much of them the caches can keep from one step to the next.
class StepReuse {
 public:
  /// `op` is in `stage`, and that in `phase`, one of the workload's.
  /// `as_run` is `op` with dense weights, if the machine does not skip their zeros.
  StepReuse(const Machine& machine, const Workload& workload, const Phase& phase,
            const Stage& stage, const Op& op, const Op& as_run);

  /// For the op's run in any one layer.
  [[nodiscard]] Residency at(Count step) const;

 private:
  const Op* op_;
  /// The weights that no other op touches.
  double weight_bytes_ = 0;
  /// What an access brings into the caches beside its own bytes, at most.
  double overfetch_bytes_;
  std::vector<double> kept_at_first_, kept_later_;
};

}  // namespace xsim
