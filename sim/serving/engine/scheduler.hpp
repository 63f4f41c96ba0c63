#pragma once

#include <deque>

#include "sim/serving/engine/kv_pool.hpp"
#include "sim/serving/engine/system.hpp"

namespace xsim::serving {

/// A sequence in a step.
struct Slot {
  Sequence* sequence = nullptr;
  /// Those of its prompt that the step computes; 0 if it decodes.
  Count prompt_tokens = 0;
};

/// Forms one rank's steps, first come first served.
class Scheduler {
 public:
  Scheduler(const Policy& policy, const Fleet& fleet, const Traffic& traffic)
      : policy_(policy),
        stages_(fleet.stages),
        pool_(fleet.kv, fleet.blocks, policy.prefix_cache, traffic) {}

  void enqueue(Sequence& sequence, double now_s) { waiting_.emplace_back(&sequence, now_s); }
  /// Fills the empty `slots` and `shape` from the sequences that are in no step. It sees only the
  /// requests that had come by `planned_s`.
  void form_step(double planned_s, std::vector<Slot>& slots, StepShape& shape);
  /// Takes a sequence off the rank. Its blocks stay until they are released from the pool.
  void remove(const Sequence& sequence) { std::erase(running_, &sequence); }

  /// Makes room for a sequence whose prompt another worker has computed; false if there is none.
  /// It joins no step while it `is_in_step`.
  bool adopt(Sequence& sequence);

  [[nodiscard]] KvPool& pool() { return pool_; }
  [[nodiscard]] const KvPool& pool() const { return pool_; }
  [[nodiscard]] Count waiting() const { return std::ssize(waiting_); }
  [[nodiscard]] Count running() const { return std::ssize(running_); }

 private:
  struct Draft;

  [[nodiscard]] Count claim_of(const Sequence& sequence) const;
  void continue_running(Draft& draft, bool takes_prompts, bool takes_decodes);
  void admit_waiting(Draft& draft, double planned_s);
  bool grow_or_preempt(Sequence& sequence, Count tokens, Draft& draft);
  void add_chunk(Sequence& sequence, Count tokens, Draft& draft);

  Policy policy_;
  Count stages_;
  KvPool pool_;
  /// With the time at which each came.
  std::deque<std::pair<Sequence*, double>> waiting_;
  /// In the order of their admission.
  std::vector<Sequence*> running_;
};

}  // namespace xsim::serving
