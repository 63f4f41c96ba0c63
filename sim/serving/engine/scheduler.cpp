#include "sim/serving/engine/scheduler.hpp"

namespace xsim::serving {

/// A step that is being formed.
struct Scheduler::Draft {
  std::vector<Slot>& slots;
  StepShape& shape;
  Count tokens_left = 0;
  bool has_preempted = false;
};

void Scheduler::form_step(double planned_s, std::vector<Slot>& slots, StepShape& shape) {
  Draft draft{slots, shape, policy_.max_step_tokens};
  continue_running(draft, true, policy_.mixed_steps);
  // A new sequence would take the blocks that a preemption has just freed for the running ones.
  if (!draft.has_preempted || slots.empty()) admit_waiting(draft, planned_s);
  if (!policy_.mixed_steps && slots.empty()) continue_running(draft, false, true);
}

Count Scheduler::claim_of(const Sequence& sequence) const {
  const Count to_come = sequence.request->output_tokens - sequence.made - 1 + policy_.draft_tokens;
  return sequence.known() + static_cast<Count>(policy_.output_reserve * real(to_come));
}

void Scheduler::continue_running(Draft& draft, bool takes_prompts, bool takes_decodes) {
  // Each stage of a pipeline gets a batch of its own to work on.
  const Count max_decodes = takes_decodes ? ceil_div(running(), stages_) : 0;
  const Count width = 1 + policy_.draft_tokens;
  // NOLINTNEXTLINE(modernize-loop-convert): a preemption shortens the list.
  for (std::size_t i = 0; i < running_.size() && draft.tokens_left > 0; ++i) {
    Sequence& sequence = *running_[i];
    if (sequence.is_in_step) continue;
    if (sequence.is_decoding()) {
      if (std::ssize(draft.shape.decodes) == max_decodes || draft.tokens_left < width) continue;
      if (!grow_or_preempt(sequence, width, draft)) return;
      sequence.is_in_step = true;
      draft.tokens_left -= width;
      draft.slots.push_back({&sequence, 0});
      draft.shape.decodes.push_back(sequence.cached);
    } else if (takes_prompts) {
      const Count tokens = std::min(sequence.known() - sequence.cached, draft.tokens_left);
      if (!grow_or_preempt(sequence, tokens, draft)) return;
      add_chunk(sequence, tokens, draft);
    }
  }
}

/// Preempts the sequences that were admitted last. False if that took the sequence itself.
bool Scheduler::grow_or_preempt(Sequence& sequence, Count tokens, Draft& draft) {
  while (!pool_.grow(sequence, sequence.cached + tokens)) {
    auto last = running_.rbegin();
    while ((*last)->is_in_step) ++last;
    Sequence& victim = **last;
    remove(victim);
    pool_.evict(victim);
    ++victim.preemptions;
    waiting_.emplace_front(&victim, 0);
    draft.has_preempted = true;
    if (&victim == &sequence) return false;
  }
  return true;
}

void Scheduler::admit_waiting(Draft& draft, double planned_s) {
  while (!waiting_.empty() && waiting_.front().second <= planned_s &&
         running() < policy_.max_sequences && draft.tokens_left > 0) {
    Sequence& sequence = *waiting_.front().first;
    Count tokens = sequence.known() - pool_.cached_tokens(sequence);
    if (policy_.chunked_prefill) tokens = std::min(tokens, draft.tokens_left);
    // A step's first prompt may overrun the budget, or a long one would never run.
    if (tokens > draft.tokens_left && !draft.shape.chunks.empty()) return;
    if (!pool_.admit(sequence, claim_of(sequence))) return;
    pool_.grow(sequence, sequence.cached + tokens);
    if (sequence.preemptions == 0) sequence.reused_tokens = sequence.cached;
    waiting_.pop_front();
    running_.push_back(&sequence);
    add_chunk(sequence, tokens, draft);
  }
}

void Scheduler::add_chunk(Sequence& sequence, Count tokens, Draft& draft) {
  pool_.publish(sequence, sequence.cached + tokens);
  sequence.is_in_step = true;
  draft.tokens_left -= tokens;
  draft.slots.push_back({&sequence, tokens});
  draft.shape.chunks.push_back({tokens, sequence.cached});
}

bool Scheduler::adopt(Sequence& sequence) {
  if (!waiting_.empty() || running() == policy_.max_sequences ||
      !pool_.admit(sequence, claim_of(sequence)))
    return false;
  pool_.grow(sequence, sequence.known());
  sequence.cached = sequence.request->input_tokens;
  running_.push_back(&sequence);
  return true;
}

}  // namespace xsim::serving
