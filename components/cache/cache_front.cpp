#include "components/cache/cache_front.hpp"

namespace xsim {

CacheFront::CacheFront(const sc_core::sc_module_name& name, const Placement& placement,
                       const CacheConfig& config)
    : MemoryModule(name, placement, cache_counter::count),
      config_(config),
      banks_(config.banks),
      bank_width_(config.bank_width),
      hit_latency_(std::max<Cycles>(1, placement.clock.cycles(config.hit_latency))),
      arrivals_(placement.senders),
      fronts_(placement.senders, never),
      bank_free_(config.banks) {}

std::optional<Time> CacheFront::offer(std::size_t input, Request& request, Time at) {
  const Cycles cycle = clock().cycle_at(at);
  if (arrivals_[input].empty()) {
    fronts_[input] = cycle;
    next_arrival_ = std::min(next_arrival_, cycle);
  } else {
    expect(request);
  }
  arrivals_[input].push_back({&request, input, cycle});
  if (!is_stalled_) wake_at(std::max(cycle, lookup_at_));
  if (std::ssize(arrivals_[input]) > config_.queue_depth) return std::nullopt;
  return accepted_in(cycle);
}

/// Ties between inputs go round robin.
CacheFront::Arrival CacheFront::take_oldest(Cycles cycle) {
  do {
    last_input_ = last_input_ + 1 == arrivals_.size() ? 0 : last_input_ + 1;
  } while (fronts_[last_input_] != next_arrival_);
  std::deque<Arrival>& queue = arrivals_[last_input_];
  const Arrival taken = queue.front();
  queue.pop_front();
  const bool has_held = std::ssize(queue) == config_.queue_depth;
  if (has_held) queue.back().cycle = std::max(queue.back().cycle, cycle);
  fronts_[last_input_] = queue.empty() ? never : queue.front().cycle;
  next_arrival_ = std::ranges::min(fronts_);
  if (!queue.empty()) host_prefetch(*queue.front().request);
  if (has_held) input(last_input_).accept(*queue.back().request, clock().edge(queue.back().cycle));
  return taken;
}

}  // namespace xsim
