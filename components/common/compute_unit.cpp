#include "components/common/compute_unit.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

std::vector<CounterInfo> ComputeUnit::counters_with(std::vector<CounterInfo> own) {
  constexpr std::array<const char*, cause_names.size()> docs{
      "Operands stream through.",
      "The pipeline fills or drains, or weights load.",
      "Instructions wait for each other's results.",
      "It waits for a transfer or for the scratchpad's banks.",
      "It waits for another unit or another core.",
      "A kernel is being launched.",
      "Its core has no work.",
      "It waits for another chip."};
  std::vector<CounterInfo> counters;
  counters.reserve(first_own_counter + own.size());
  for (std::size_t i = 0; i < cause_names.size(); ++i) {
    counters.push_back({std::string(cause_names.at(i)) + "_cycles", Growth::cause, docs.at(i)});
  }
  counters.push_back(
      {"buffer_bytes", Growth::work, "Bytes that it read and wrote in the scratchpad."});
  for (const Dtype dtype : all_dtypes) {
    if (!is_multiplied(dtype)) continue;
    counters.push_back({macs_counter_name(dtype), Growth::work,
                        "The part of `macs` that is in " + std::string(info(dtype).name) + '.'});
  }
  counters.insert(counters.end(), own.begin(), own.end());
  return counters;
}

bool ComputeUnit::start(const Command& command, Count index, Count pieces, Ticket ticket,
                        Cycles cycle, Cause waited, std::size_t account) {
  const auto [occupancy, bytes, sum_bytes] = take(command, index, pieces, own_counters());
  if (occupancy.interval == 0) return false;
  Cycles interval = occupancy.interval;
  if (sum_bytes > 0) interval = accumulators_->stream(sum_bytes, cycle, interval);
  if (banks_ != nullptr) interval = banks_->stream(bytes, cycle, interval);
  Account& own = accounts_[account];
  const auto charge = [&](Cause cause, Cycles cycles) {
    own.ledger.at(static_cast<std::size_t>(cause)) += real(cycles) * command.weight;
  };
  const Cycles lost =
      std::min(std::exchange(lost_, 0) + occupied_ - own.occupied, cycle - own.free_at);
  charge(Cause::other_unit, lost);
  charge(waited, cycle - own.free_at - lost);
  charge(Cause::busy, occupancy.busy);
  charge(Cause::dependency, occupancy.stalled);
  charge(Cause::fill_drain, occupancy.interval - occupancy.busy - occupancy.stalled);
  charge(Cause::memory, interval - occupancy.interval);
  own.occupied = occupied_ += interval;
  own.free_at = free_at_ = cycle + interval;
  own.drained_at = drained_at_ =
      std::max(drained_at_, free_at_ + occupancy.latency - occupancy.interval);
  pending_.push_back({drained_at_, ticket});
  wake_at(pending_.front().done);
  return true;
}

void ComputeUnit::step(Cycles cycle) {
  for (; !pending_.empty() && pending_.front().done <= cycle; pending_.pop_front()) {
    pending_.front().ticket.hand_back(cycle);
  }
  if (!pending_.empty()) wake_at(pending_.front().done);
}

void ComputeUnit::open_kernel(Cycles launched, Cycles first_command, std::size_t account) {
  accounts_.resize(std::max(accounts_.size(), account + 1));
  accounts_[account] = {{}, first_command, first_command, occupied_};
  accounts_[account].ledger.at(static_cast<std::size_t>(Cause::launch)) =
      real(first_command - launched);
  lost_until_ = lost_ = 0;
}

CyclesByCause ComputeUnit::ledger(Cycles core_done, Cause last, std::size_t account) const {
  const Account& own = accounts_[account];
  CyclesByCause spent;
  std::ranges::transform(own.ledger, spent.spent.begin(),
                         [](double cycles) { return std::llround(cycles); });
  // Only the last drain counts as fill_drain: earlier ones are exposed only by other stalls.
  spent[Cause::fill_drain] += own.drained_at - own.free_at;
  spent[last] += core_done - own.drained_at;
  return spent;
}

void ComputeUnit::close_kernel(const CyclesByCause& spent) {
  for (std::size_t i = 0; i < cause_names.size(); ++i) counter(i) += spent.spent.at(i);
}

}  // namespace xsim
