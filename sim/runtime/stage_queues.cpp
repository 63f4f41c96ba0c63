#include "sim/runtime/stage_queues.hpp"

#include <algorithm>

namespace xsim {

void StageQueues::step(std::span<const double> stage_s) {
  for (double& time : back_at_) {
    for (std::size_t stage = 0; stage < stage_s.size(); ++stage)
      time = free_at_[stage] = std::max(time, free_at_[stage]) + stage_s[stage];
  }
}

double StageQueues::run(std::span<const double> stage_s, Count steps) {
  // The queues settle within a few steps, and each further one repeats the last.
  constexpr Count max_steps = 256;
  const double start = back_at_.back();
  double before = start;
  for (Count done = 0; done < std::min(steps, max_steps); ++done) {
    before = back_at_.back();
    step(stage_s);
  }
  const double rest = (back_at_.back() - before) * real(std::max<Count>(0, steps - max_steps));
  for (std::vector<double>* times : {&free_at_, &back_at_}) {
    for (double& time : *times) time += rest;
  }
  return back_at_.back() - start;
}

}  // namespace xsim
