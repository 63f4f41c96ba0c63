#pragma once

#include <algorithm>
#include <vector>

#include "components/dram/timing.hpp"

namespace xsim {

/// The column commands that runs have booked ahead.
///
/// A run's bursts follow each other at a fixed period: the spacing within a bank group, rounded up
/// to a multiple of that across groups. So the bus has period / spacing lanes, and runs of other
/// bank groups may use the free ones.
class BurstSlots {
 public:
  explicit BurstSlots(const DramConfig& config) : spacing_(config.short_spacing()) {
    for (const bool is_write : {false, true}) {
      const Cycles spacing = config.long_spacing(is_write);
      lanes_[is_write ? 1 : 0] = Divisor(spacing_.ceiling(spacing));
      period_[is_write ? 1 : 0] =
          config.bank_groups > 1 ? round_up(spacing, spacing_.value()) : spacing;
    }
    has_lanes_ = config.bank_groups > 1;
    lane_ends_.resize(std::max(lanes_[0].value(), lanes_[1].value()));
  }

  [[nodiscard]] Cycles period(DramCommand command) const {
    return period_[command == write_burst ? 1 : 0];
  }

  /// The first cycle from `cycle` at which a run of `command` may start.
  [[nodiscard]] Cycles first_start(DramCommand command, Cycles cycle) const {
    if (cycle >= end_ || command != command_) return cycle;
    if (!has_lanes_) return end_;
    const Divisor& lanes = lanes_[command == write_burst ? 1 : 0];
    const Count slot = spacing_.ceiling(cycle - origin_);
    Cycles best = end_;
    Cycles start = origin_ + slot * spacing_.value();
    for (Count step = 0, lane = lanes.remainder(slot); step < lanes.value(); ++step) {
      best = std::min(best, std::max(start, lane_ends_[lane]));
      start += spacing_.value();
      lane = lane + 1 == lanes.value() ? 0 : lane + 1;
    }
    return best;
  }

  /// The first cycle from `cycle` that leaves a shared command bus to a row command.
  [[nodiscard]] Cycles first_gap(Cycles cycle) const {
    while (cycle < end_ && is_booked(cycle)) ++cycle;
    return cycle;
  }

  void book(DramCommand command, Cycles first, Cycles last) {
    if (first >= end_ || command != command_) {
      if (first == last) return;
      command_ = command;
      origin_ = first;
      end_ = 0;
      std::ranges::fill(lane_ends_, 0);
    }
    lane_ends_[has_lanes_ ? lane_of(first) : 0] = last + period(command);
    end_ = std::max(end_, last + spacing_.value());
  }

 private:
  [[nodiscard]] Count lane_of(Cycles cycle) const {
    return lanes_[command_ == write_burst ? 1 : 0].remainder(spacing_.quotient(cycle - origin_));
  }

  [[nodiscard]] bool is_booked(Cycles cycle) const {
    if (!has_lanes_) return (cycle - origin_) % period(command_) == 0;
    return spacing_.remainder(cycle - origin_) == 0 && cycle < lane_ends_[lane_of(cycle)];
  }

  Divisor spacing_;
  /// For reads, and for writes.
  std::array<Divisor, 2> lanes_;
  std::array<Cycles, 2> period_{};
  bool has_lanes_ = false;

  DramCommand command_ = read_burst;
  Cycles origin_ = 0;
  Cycles end_ = 0;
  /// The first free slot of each lane.
  std::vector<Cycles> lane_ends_;
};

}  // namespace xsim
