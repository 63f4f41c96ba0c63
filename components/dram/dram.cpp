#include <algorithm>

#include "components/common/memory_protocol.hpp"
#include "components/common/registry.hpp"
#include "components/dram/channel.hpp"

namespace xsim {
namespace {

/// Cuts requests into runs and hands them to the channels in order. A channel without room holds
/// up everything behind it, whatever its channel.
class Dram final : public MemoryModule, Channel::Listener {
 public:
  Dram(sc_core::sc_module_name name, const Placement& placement, DramConfig config)
      : MemoryModule(name, placement, dram_counter::count),
        config_(std::move(config)),
        share_(placement.share),
        burst_bytes_(config_.burst_bytes()),
        lookahead_(std::min(config_.CL.cycles, config_.CWL.cycles) + config_.burst_cycles),
        units_per_channel_(placement.units / config_.channels),
        next_work_(config_.channels, never),
        due_(config_.channels) {
    channels_.reserve(config_.channels);
    for (Count i = 0; i < config_.channels; ++i) {
      channels_.emplace_back(config_, static_cast<Listener&>(*this), own_counters(),
                             placement.command_log);
    }
  }

  void settle(Time until) override {
    door_ = std::max(door_, clock().cycle_at(until));
    for (Channel& channel : channels_) channel.settle(door_);
  }

 private:
  struct Job {
    Request* request = nullptr;
    std::size_t input = 0;
    Count unserved = 0;
    Cycles done = 0;
  };

  /// Since requests enter in order, nothing can arrive while one waits for room. So the channel
  /// can run ahead to find when that will be, and no request is ever held.
  std::optional<Time> offer(std::size_t input, Request& request, Time at) override {
    door_ = std::max(door_, clock().cycle_at(at));
    Job& job = jobs_.take();
    job = {&request, input, 1, 0};
    for (Count row = 0; row < request.rows; ++row) {
      const Extent extent = request.run(row);
      const Count address = share_.compact(extent.address);
      const Count first = burst_bytes_.quotient(address);
      const Count end = burst_bytes_.ceiling(address + extent.length);
      if (units_per_channel_ > 0 && view_at(extent.address) == AddressView::in_banks) {
        enter_banks(job, first / units_per_channel_, ceil_div(end, units_per_channel_));
      } else {
        enter(job, first, end);
      }
    }
    served(&job, door_);
    return accepted_in(door_);
  }

  /// The coordinates of the first of some adjacent bursts.
  struct Place {
    Count burst = 0;
    Count end = 0;
    Count channel = 0;
    Count bank = 0;
    Count row = 0;
    Count column = 0;
  };

  /// Small requests mostly follow each other, so the last place is kept.
  const Place& place_of(Count burst) {
    using enum AddressField;
    if (burst >= last_place_.burst && burst < last_place_.end) return last_place_;
    const DramCoordinates at = config_.address_map.locate(burst);
    return last_place_ = {
               burst,
               burst + config_.address_map.run_from(burst),
               at[channel],
               (at[rank] * config_.bank_groups + at[bank_group]) * config_.banks_per_group + at[bank],
               at[row],
               at[column]};
  }

  void enter(Job& job, Count burst, Count end) {
    while (burst < end) {
      const Place& at = place_of(burst);
      const Run run{at.bank,
                    at.row,
                    at.column + burst - at.burst,
                    std::min(std::min(end, at.end) - burst, config_.longest_run),
                    job.request->is_write,
                    &job};
      queue(job, at.channel, run);
      burst += run.bursts;
    }
  }

  /// A channel's units each read a bank, all by the same commands, so the first bank stands for
  /// them. Their data is laid out for that: row after row, a channel each.
  void enter_banks(Job& job, Count burst, Count end) {
    const Count columns = config_.row_size / burst_bytes_.value();
    while (burst < end) {
      const auto [stripe, column] = std::div(burst, columns);
      const Run run{.row = stripe / config_.channels % config_.rows,
                    .column = column,
                    .bursts = std::min({end - burst, columns - column, config_.longest_run}),
                    .owner = &job,
                    .banks_in_step = static_cast<std::int32_t>(units_per_channel_)};
      queue(job, stripe % config_.channels, run);
      burst += run.bursts;
    }
  }

  void queue(Job& job, Count channel, const Run& run) {
    ++job.unserved;
    door_ = channels_[channel].accept(run, door_);
    // The channel's next command cannot come before `door_`, a bound that suffices for waking.
    next_work_[channel] = door_;
    wake_at(door_ + lookahead_);
  }

  void served(void* owner, Cycles cycle) override {
    Job& job = *static_cast<Job*>(owner);
    job.done = std::max(job.done, cycle);
    if (--job.unserved > 0) return;
    input(job.input).respond(*job.request, clock().edge(job.done));
    jobs_.give_back(job);
  }

  /// A command's data comes `lookahead_` cycles later at the soonest, so the channels may lag by
  /// that much and still answer on time.
  void step(Cycles cycle) override {
    const Cycles until = std::max(cycle, door_);
    Cycles soonest = never;
    // Which channels are due cannot be predicted, so they are listed without a branch.
    std::size_t due = 0;
    for (std::size_t i = 0; i < next_work_.size(); ++i) {
      due_[due] = i;
      due += next_work_[i] < until ? 1 : 0;
      soonest = std::min(soonest, next_work_[i] < until ? never : next_work_[i]);
    }
    for (const std::size_t i : std::span(due_).first(due)) {
      channels_[i].advance(until);
      next_work_[i] = channels_[i].next_work();
      soonest = std::min(soonest, next_work_[i]);
    }
    if (soonest != never) wake_at(soonest + lookahead_);
  }

  DramConfig config_;
  AddressShare share_;
  Divisor burst_bytes_;
  Cycles lookahead_;
  Count units_per_channel_;
  std::vector<Channel> channels_;
  std::vector<Cycles> next_work_;
  std::vector<std::size_t> due_;
  Pool<Job> jobs_;
  Place last_place_;
  /// The cycle at which the latest run entered its channel.
  Cycles door_ = 0;
};

const Registered<Dram, DramConfig> dram_entry(dram_type());

}  // namespace
}  // namespace xsim
