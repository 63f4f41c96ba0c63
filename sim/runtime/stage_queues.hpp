#pragma once

#include <span>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// The stages of a pipeline, each of which serves micro-batches one at a time, in the order of
/// their arrival. A micro-batch starts its next step when it has left the last stage.
class StageQueues {
 public:
  StageQueues(Count stages, Count micro_batches) : free_at_(stages), back_at_(micro_batches) {}

  /// Takes all micro-batches through `steps` more steps, in which each stage needs its `stage_s`
  /// for one. Returns by how much this moves the time at which the last one leaves.
  double run(std::span<const double> stage_s, Count steps);

 private:
  void step(std::span<const double> stage_s);

  std::vector<double> free_at_;
  std::vector<double> back_at_;
};

}  // namespace xsim
