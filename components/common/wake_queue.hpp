#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/base/clock.hpp"

namespace xsim {

/// The wake-ups that modules have asked for. Those of one time come in delta cycles, and in the
/// order in which SystemC 2.3 would run an event for each: cycle counts depend on it.
class WakeQueue {
 public:
  /// Returns the number of a new sleeper.
  std::uint32_t add_sleeper() {
    requests_.push_back(0);
    return static_cast<std::uint32_t>(requests_.size() - 1);
  }
  void cancel(std::uint32_t sleeper) { ++requests_[sleeper]; }

  /// Replaces the sleeper's wake-up. One at `now` comes in the next delta cycle.
  void add(std::uint32_t sleeper, Time due, Time now) {
    const Wake wake{due, sleeper, ++requests_[sleeper]};
    if (due == now) return next_delta_.push_back(wake);
    std::size_t at = heap_.size();
    heap_.emplace_back();
    for (; at > 1 && heap_[at / 2].due > due; at /= 2) heap_[at] = heap_[at / 2];
    heap_[at] = wake;
  }

  /// When the next delta cycle is due; `never` if none is.
  Time next_due() {
    if (!delta_.empty()) return delta_.front().due;
    if (!next_delta_.empty()) return next_delta_.front().due;
    while (heap_.size() > 1 && !is_valid(heap_[1])) pop();
    return heap_.size() > 1 ? heap_[1].due : Time{never};
  }

  /// Calls `wake(sleeper)` for all of the delta cycle that `next_due` has just found.
  template <class Visit>
  void run_delta(Visit wake) {
    if (delta_.empty()) take_next_delta();
    if (delta_.empty()) {
      for (const Time due = heap_[1].due; heap_.size() > 1 && heap_[1].due == due; pop())
        delta_.push_back(heap_[1]);
    }
    for (const Wake& each : delta_)
      if (is_valid(each)) wake(each.sleeper);
    delta_.clear();
    take_next_delta();
  }

 private:
  struct Wake {
    Time due;
    std::uint32_t sleeper;
    std::uint32_t request;
  };

  [[nodiscard]] bool is_valid(const Wake& wake) const {
    return wake.request == requests_[wake.sleeper];
  }

  void take_next_delta() {
    for (; !next_delta_.empty(); next_delta_.pop_back()) delta_.push_back(next_delta_.back());
  }

  void pop() {
    const Wake last = heap_.back();
    const std::size_t end = heap_.size() - 1;
    Wake* const heap = heap_.data();
    std::size_t at = 1;
    // `last` is still at `end`, where it can only stop the descent.
    for (std::size_t child = 2; child < end; child = 2 * at) {
      child += heap[child + 1].due < heap[child].due ? 1 : 0;
      if (heap[child].due >= last.due) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = last;
    heap_.pop_back();
  }

  /// By sleeper: the number of its latest request. Its older ones stay in the queue, and are void.
  std::vector<std::uint32_t> requests_;
  /// A binary heap from index 1.
  std::vector<Wake> heap_{1};
  std::vector<Wake> delta_;
  std::vector<Wake> next_delta_;
};

}  // namespace xsim
