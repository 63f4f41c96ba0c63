#pragma once

#include <algorithm>
#include <any>

#include "sim/compile/lowering/target.hpp"
#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Keeps the cheapest plans that fit and agree with the user's pins. A plan has `keys()`.
class Ranking {
 public:
  explicit Ranking(const TaskContext& context) : context_(&context) {}

  /// The pinned value of `key`, which must be a multiple of `grain`, or else `usual`.
  [[nodiscard]] std::vector<Count> choices(std::string_view key, std::vector<Count> usual,
                                           Count grain = 1, Count maximum = Count{1} << 32) const;
  /// The pipeline depths to try: from `maximum` (by default the stack's buffering) down to 1.
  [[nodiscard]] std::vector<Count> stages(Count maximum = 0) const;
  [[nodiscard]] bool allows(std::string_view key, std::string_view word) const;
  /// The blocks that a core can hold at once. Also records the smallest footprint of any plan.
  Count resident(const Target& target, Count scratchpad_use, Count register_use = 0);
  [[nodiscard]] bool could_win(double cost) const {
    return std::ssize(ranked_) < context_->candidates || cost < ranked_.back().cycles;
  }

  template <class Plan>
  void offer(const Plan& plan, double cost) {
    if (could_win(cost) && insert({plan.keys(), cost})) best_ = plan;
  }

  [[nodiscard]] bool is_empty() const { return ranked_.empty(); }
  /// Throws InputError if there is no plan, or if a pinned key does not belong to the best plan.
  [[nodiscard]] const std::vector<Candidate>& ranked(const Target& target) const;
  /// Null unless the best plan is of this kind.
  template <class Plan>
  [[nodiscard]] const Plan* best() const {
    return std::any_cast<Plan>(&best_);
  }

 private:
  /// Returns true if `candidate` is the new best.
  bool insert(Candidate candidate);

  const TaskContext* context_;
  std::vector<Candidate> ranked_;
  std::any best_;
  Count min_bytes_ = INT64_MAX;
};

}  // namespace xsim
