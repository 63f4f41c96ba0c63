#pragma once

#include <deque>
#include <vector>

#include "components/cache/cache_config.hpp"
#include "components/common/containers.hpp"
#include "components/common/memory_protocol.hpp"

namespace xsim {

/// A cache's queues of waiting requests and its banks.
class CacheFront : public MemoryModule {
 protected:
  /// Adjacent lines travel together, up to this much.
  static constexpr Count largest_outgoing = 1 * KiB;

  struct Arrival {
    Request* request = nullptr;
    std::size_t input = 0;
    Cycles cycle = 0;
  };

  CacheFront(const sc_core::sc_module_name& name, const Placement& placement,
             const CacheConfig& config);

  [[nodiscard]] const CacheConfig& config() const { return config_; }

  /// Serves requests until one stalls, and returns the cycle at which to resume. `start(arrival)`
  /// begins a request; `walk()` does its lookups and returns whether all are done.
  template <class Start, class Walk>
  Cycles serve(Cycles cycle, Start start, Walk walk) {
    if (is_stalled_ && cycle > lookup_at_)
      counter(cache_counter::stall_cycles) += cycle - lookup_at_;
    lookup_at_ = std::max(lookup_at_, cycle);
    while (is_stalled_ || (lookup_at_ <= cycle && next_arrival_ <= cycle)) {
      if (!is_stalled_) start(take_oldest(cycle));
      is_stalled_ = !walk();
      if (is_stalled_) return never;
    }
    return std::max(lookup_at_, next_arrival_);
  }

  /// Books the bank of a line for `bytes`, and returns when the lookup is answered.
  Cycles use_bank(Count line_number, Count bytes) {
    Cycles& bank_free = bank_free_[banks_.remainder(line_number)];
    lookup_at_ = std::max(lookup_at_, bank_free);
    bank_free = lookup_at_ + bank_width_.ceiling(bytes);
    return bank_free - 1 + hit_latency_;
  }

  /// The MSHRs that must be free to start a fill of a run with `lines` left. Waiting for a few
  /// keeps a stream from breaking up into single lines.
  [[nodiscard]] Count mshrs_to_start(Count lines) const {
    return std::clamp<Count>(config_.mshrs / 4, 1, std::min<Count>(lines, 8));
  }

  /// A hint that `request` will be looked up after others.
  virtual void expect(const Request& /*request*/) {}

 private:
  std::optional<Time> offer(std::size_t input, Request& request, Time at) final;
  void on_accepted(Time /*at*/) final { wake_at(now()); }

  Arrival take_oldest(Cycles cycle);

  CacheConfig config_;
  Divisor banks_, bank_width_;
  Cycles hit_latency_;
  /// A queue for each input. An entry beyond `queue_depth` is a request not yet accepted.
  std::vector<std::deque<Arrival>> arrivals_;
  /// The arrival cycle of each queue's head, or `never`; and the minimum of those.
  std::vector<Cycles> fronts_;
  Cycles next_arrival_ = never;
  std::size_t last_input_ = 0;
  /// When the latest lookup began. It runs ahead of SystemC's time within a request.
  Cycles lookup_at_ = 0;
  bool is_stalled_ = false;
  std::vector<Cycles> bank_free_;
};

}  // namespace xsim
