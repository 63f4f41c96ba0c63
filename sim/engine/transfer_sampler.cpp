#include "sim/engine/transfer_sampler.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

constexpr Count periods_per_window = 2;
constexpr Count least_window_requests = 256;
constexpr Count least_windows = 3;
constexpr Count most_windows = 16;
/// The standard error of the time at which measuring stops.
constexpr double tolerance = 0.004;
/// A statement's cost is known after this many of its transfers.
constexpr double least_transfers = 2;
/// Skipping goes on for this many times the cycles measured so far.
constexpr Count skip_ratio = 16;

}  // namespace

TransferSampler::TransferSampler(const Kernel& kernel, Cycles period, Cycles start)
    : period_(period), start_(start), costs_(kernel.body.statements.size()) {
  start_measuring(start);
}

TransferSampler::Cost& TransferSampler::cost_of(const Command& transfer) {
  std::vector<Cost>& by_size = costs_[transfer.site];
  by_size.resize(64);
  return by_size[std::bit_width(static_cast<std::uint64_t>(transfer.bytes()))];
}

/// The queues need a moment to fill before the memory is as loaded as it will stay.
void TransferSampler::start_measuring(Cycles cycle) {
  if (std::exchange(is_skipping_, false)) skipped_cycles_ += cycle - skipping_since_;
  window_start_ = cycle + period_ / 4;
  window_end_ = window_start_ + periods_per_window * period_;
  window_requests_ = 0;
  window_surprise_ = 0;
}

bool TransferSampler::may_skip(const Command& transfer, Cycles cycle) {
  if (!is_skipping_) return false;
  const bool is_known = cost_of(transfer).bytes >= least_transfers * real(transfer.bytes());
  if (!is_known || cycle >= look_again_at_) start_measuring(cycle);
  return is_skipping_;
}

void TransferSampler::queued(const Command& transfer, bool skipped, bool copy) {
  const Growth kind = copy                          ? Growth::multicast_copies
                      : transfer.verb == Verb::load ? Growth::reads
                                                    : Growth::writes;
  const auto add = [&](Growth growth) {
    Bytes& bytes = bytes_.at(static_cast<std::size_t>(growth));
    bytes.all = checked_add(bytes.all, transfer.bytes());
    if (!skipped) bytes.sent += transfer.bytes();
  };
  add(kind);
  if (!copy) add(Growth::traffic);
  if (skipped) ++skipped_under_way_;
}

void TransferSampler::arrived(const Command& transfer, Count bytes, Cycles spent, Cycles cycle) {
  if (is_pacing() || cycle < window_start_) return;
  Cost& cost = cost_of(transfer);
  if (cost.bytes > 0) window_surprise_ += real(spent) - real(bytes) * cost.cycles / cost.bytes;
  cost.bytes += real(bytes);
  cost.cycles += real(spent);
  ++window_requests_;
  if (cycle < window_end_) return;
  const Cycles next_period = window_end_ + ((cycle - window_end_) / period_ + 1) * period_;
  if (window_requests_ < least_window_requests) {
    window_end_ = next_period;
  } else {
    close_window(cycle);
    window_end_ = next_period + (periods_per_window - 1) * period_;
  }
}

void TransferSampler::close_window(Cycles cycle) {
  const double surprise = window_surprise_ / (real(active_cores_) * real(cycle - window_start_));
  if (windows_++ > 0) squared_surprises_ += surprise * surprise;
  window_start_ = cycle;
  window_requests_ = 0;
  window_surprise_ = 0;
  if (windows_ < least_windows) return;
  const double standard_error = std::sqrt(squared_surprises_ / real((windows_ - 1) * windows_));
  if (standard_error > tolerance && windows_ < most_windows) return;
  is_skipping_ = true;
  skipping_since_ = cycle;
  look_again_at_ =
      cycle + std::min(never / 2 / skip_ratio, cycle - start_ - skipped_cycles_) * skip_ratio;
}

/// A sent transfer that overlapped a skipped one met too little contention, so it is paced too.
Cycles TransferSampler::earliest_end(const Command& transfer, bool skipped, Cycles started) {
  const Cost& cost = cost_of(transfer);
  const bool is_paced = skipped || skipped_under_way_ > 0 || last_skipped_end_ > started;
  if (!is_paced) return started;
  return started + std::llround(real(transfer.bytes()) * share(cost.cycles, cost.bytes));
}

void TransferSampler::skipped_ended(Cycles cycle) {
  last_skipped_end_ = cycle;
  if (--skipped_under_way_ == 0 && !is_skipping_) start_measuring(cycle);
}

void TransferSampler::cores_changed(Count active, Cycles cycle) {
  active_cores_ = std::max<Count>(1, active);
  // The old costs stay for the skipped transfers that are under way, but weigh nothing now.
  for (std::vector<Cost>& by_size : costs_) {
    for (Cost& cost : by_size) cost = {cost.bytes > 0 ? 1.0 : 0.0, share(cost.cycles, cost.bytes)};
  }
  windows_ = 0;
  squared_surprises_ = 0;
  start_measuring(cycle);
}

Cycles TransferSampler::skipped_cycles(Cycles end) const {
  if (last_skipped_end_ < 0) return 0;
  return skipped_cycles_ + (is_skipping_ ? end - skipping_since_ : 0);
}

Count TransferSampler::with_skipped(Count value, Growth growth) const {
  const Bytes& bytes = bytes_.at(static_cast<std::size_t>(growth));
  return bytes.sent == 0 ? value : scaled(value, bytes.all, bytes.sent);
}

}  // namespace xsim
