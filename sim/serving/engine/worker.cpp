#include "sim/serving/engine/worker.hpp"

namespace xsim::serving {

Worker::Worker(const Fleet& fleet, const Policy& policy, const HostTimes& host,
               const Traffic& traffic)
    : fleet_(&fleet),
      host_(host),
      plans_ahead_(policy.async_scheduling),
      steps_(fleet.stages,
             {std::vector<std::vector<Slot>>(fleet.ranks), std::vector<StepShape>(fleet.ranks)}),
      stage_free_s_(fleet.stages) {
  ranks.reserve(fleet.ranks);
  for (Count rank = 0; rank < fleet.ranks; ++rank) ranks.emplace_back(policy, fleet, traffic);
}

const Worker::Step* Worker::start_step(double now_s) {
  if (started_ - ended_ == steps_.size()) return nullptr;
  Step& step = steps_[started_ % steps_.size()];
  // An engine that is busy plans a step as soon as the one before it is on the chip.
  double planned_s = plans_ahead_ && now_s == last_end_s_ ? std::min(now_s, last_start_s_) : now_s;
  if (!form(step, planned_s)) {
    if (planned_s == now_s || !form(step, now_s)) return nullptr;
    planned_s = now_s;
  }
  time(step, std::max(now_s, planned_s + host_.preparation_s));
  last_start_s_ = step.start_s;
  ++started_;
  return &step;
}

bool Worker::form(Step& step, double planned_s) {
  bool has_work = false;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    step.slots[rank].clear();
    step.shapes[rank].decodes.clear();
    step.shapes[rank].chunks.clear();
    ranks[rank].form_step(planned_s, step.slots[rank], step.shapes[rank]);
    has_work |= !step.slots[rank].empty();
  }
  return has_work;
}

void Worker::time(Step& step, double ready_s) {
  const StepCost cost = fleet_->timer->cost(step.shapes);
  Count sequences = 0;
  for (const StepShape& shape : step.shapes) sequences = std::max(sequences, shape.sequences());
  step.joules = cost.total().joules;
  step.start_s = step.end_s = std::max(ready_s, stage_free_s_.front());
  const double fullest_s = cost.layers.seconds * fleet_->fullest_stage;
  const double other_s = share(cost.layers.seconds - fullest_s, real(fleet_->stages - 1));
  for (double& free_s : stage_free_s_) {
    step.end_s =
        std::max(step.end_s, free_s) + (&free_s == stage_free_s_.data() ? fullest_s : other_s);
    free_s = step.end_s;
  }
  step.end_s += cost.head.seconds + host_.step_s + host_.sequence_s * real(sequences);
  stage_free_s_.back() = step.end_s;
}

const Worker::Step& Worker::end_step() {
  const Step& step = steps_[ended_++ % steps_.size()];
  last_end_s_ = step.end_s;
  return step;
}

Usage Worker::usage() const {
  Usage sum;
  for (const Scheduler& rank : ranks)
    sum.add({real(rank.waiting()), real(rank.running()), real(rank.pool().used_blocks())}, 1);
  return sum;
}

}  // namespace xsim::serving
