#pragma once

#include <algorithm>
#include <functional>

#include "sim/compile/lowering/target.hpp"
#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// Keeps the cheapest plans that fit and agree with the user's pins. Their choices have `keys()`.
class Ranking {
 public:
  explicit Ranking(const TaskContext& context) : context_(&context) {}

  /// The pinned value of `key`, which must be a multiple of `grain`, or else `usual`.
  [[nodiscard]] std::vector<Count> choices(std::string_view key, std::vector<Count> usual,
                                           Count grain = 1, Count maximum = Count{1} << 32) const;
  /// The pipeline depths to try: from `maximum` (by default the stack's buffering) down to 1.
  [[nodiscard]] std::vector<Count> stages(Count maximum = 0) const;
  [[nodiscard]] bool allows(std::string_view key, std::string_view word) const;
  [[nodiscard]] bool pins(std::string_view key, const Tiling::Choice& choice) const;
  [[nodiscard]] bool pins_any(std::initializer_list<std::string_view> keys) const;
  /// The blocks that a core can hold at once. Also records the smallest footprint of any plan.
  Count resident(const Target& target, Count scratchpad_use, Count register_use = 0);
  [[nodiscard]] bool could_win(double cost) const {
    return std::ssize(ranked_) < context_->candidates || cost < ranked_.back().cycles;
  }

  template <class Choices>
  void offer(const Choices& choices, double cost, double reread_bytes = 0) {
    if (could_win(cost)) insert({choices, choices.keys(), cost, reread_bytes});
  }

  [[nodiscard]] bool is_empty() const { return ranked_.empty(); }
  /// Throws InputError if there is no plan, or if a pinned key does not belong to the best plan.
  [[nodiscard]] std::vector<Plan> ranked() &&;

 private:
  void insert(Plan plan);
  [[noreturn]] void refuse_as_too_large() const;

  const TaskContext* context_;
  std::vector<Plan> ranked_;
  Count min_bytes_ = INT64_MAX;
};

/// A mapping without calls yet. It has the task's plan, or else the best that `rank` offers.
Mapping choose_plan(const TaskContext& context, const std::function<void(Ranking&)>& rank);

}  // namespace xsim
