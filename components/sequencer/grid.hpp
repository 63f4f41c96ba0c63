#pragma once

#include <optional>

#include "components/sequencer/command_source.hpp"

namespace xsim {

class Sequencer;

/// What blocks take of a core: bytes of its scratchpad, its registers and its accumulator memory.
struct CoreRoom {
  Count bytes = 0;
  Count registers = 0;
  Count blocks = 0;
  Count sums = 0;

  void add(const CoreRoom& other, Count times) {
    bytes += other.bytes * times;
    registers += other.registers * times;
    blocks += other.blocks * times;
    sums += other.sums * times;
  }
  [[nodiscard]] bool holds(const CoreRoom& other) const {
    return other.bytes <= bytes && other.registers <= registers && other.blocks <= blocks &&
           other.sums <= sums;
  }
};

/// The cycles that a sampled launch leaves out. Each simulated cycle stands for the mean weight of
/// the running blocks' current commands.
class WeightedClock {
 public:
  /// `places` blocks can run at once.
  explicit WeightedClock(Count places = 1) : places_(places) {}

  [[nodiscard]] Count running() const { return running_; }
  [[nodiscard]] double left_out() const { return left_out_; }

  /// Notes that the command weight of a block that stands for `blocks` has changed by `by`.
  void weight_changed(double by, double blocks, Cycles cycle) {
    left_out_ += (share(extra_iterations_, real(running_)) + extra_blocks_ / real(places_)) *
                 real(cycle - std::exchange(weighed_until_, cycle));
    extra_iterations_ += by / blocks;
    extra_blocks_ += by - by / blocks;
  }
  void block_started(double blocks, Cycles cycle) {
    weight_changed(0, 1, cycle);
    extra_blocks_ += blocks - 1;
    ++running_;
  }
  void block_ended(double weight, double blocks, Cycles cycle) {
    weight_changed(blocks - weight, blocks, cycle);
    extra_blocks_ -= blocks - 1;
    --running_;
  }

 private:
  Count places_;
  Count running_ = 0;
  /// Summed over the running blocks: the extra iterations, and the extra blocks' iterations, that
  /// they stand for. The latter are divided among all block places.
  double extra_iterations_ = 0;
  double extra_blocks_ = 0;
  Cycles weighed_until_ = 0;
  double left_out_ = 0;
};

/// A launch while it is on the chip.
struct Grid {
  /// A moment in a grid's work, in weighted cycles from its beginning.
  struct Moment {
    const Grid* grid = nullptr;
    double cycles = 0;
  };

  const Launch* launch = nullptr;
  CommandSource* source = nullptr;
  /// The cores that can run it, and what a block takes of one.
  std::vector<Sequencer*> cores;
  CoreRoom block_room;
  /// The cycles that launching it takes, and when they are over.
  Cycles launch_cycles = 0;
  Cycles ready_at = 0;
  /// It waits for other launches, so its blocks only load weights.
  bool is_held = false;
  /// Whether its blocks pay `block_overhead`. A collective pays its library's overhead instead.
  bool has_prologue = true;

  /// The dispatcher sets the rest. Cores and units keep an account for each grid on the chip.
  std::size_t account = 0;
  /// How many were launched before it.
  Count number = 0;
  WeightedClock clock{};
  bool has_started = false;
  /// When it had a block and was not held.
  Cycles began_at = never;
  /// If it had to wait for room: the end of the block that made some.
  std::optional<Moment> let_in_at{};

  [[nodiscard]] bool is_done() const {
    return !is_held && clock.running() == 0 && !source->has_blocks();
  }
  [[nodiscard]] Moment moment(Cycles cycle) const {
    return {this, real(cycle - began_at) + clock.left_out()};
  }
};

}  // namespace xsim
