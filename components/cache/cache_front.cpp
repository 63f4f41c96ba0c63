#include "components/cache/cache_front.hpp"

#include "components/cache/cache.hpp"
#include "components/cache/forecast_cache.hpp"
#include "components/common/registry.hpp"

namespace xsim {
namespace {

const Registered<Cache, CacheConfig, ForecastCache> registered(cache_type());

}  // namespace

CacheFront::CacheFront(const sc_core::sc_module_name& name, const Placement& placement,
                       const CacheConfig& config)
    : MemoryModule(name, placement, cache_counter::count),
      config_(config),
      banks_(config.banks),
      bank_width_(config.bank_width),
      hit_latency_(std::max<Cycles>(1, placement.clock.cycles(config.hit_latency))),
      arrivals_(placement.senders),
      bank_free_(config.banks) {}

std::optional<Time> CacheFront::offer(std::size_t input, Request& request, Time at) {
  const Cycles cycle = clock().cycle_at(at);
  arrivals_[input].push_back({&request, input, cycle});
  if (!is_stalled_) wake_at(std::max(cycle, lookup_at_));
  if (std::ssize(arrivals_[input]) > config_.queue_depth) return std::nullopt;
  return clock().edge(cycle);
}

Cycles CacheFront::next_arrival() const {
  Cycles soonest = never;
  for (const std::deque<Arrival>& queue : arrivals_) {
    if (!queue.empty()) soonest = std::min(soonest, queue.front().cycle);
  }
  return soonest;
}

/// Inputs take turns at ties.
CacheFront::Arrival CacheFront::take_oldest(Cycles cycle) {
  const Cycles oldest = next_arrival();
  do {
    last_input_ = last_input_ + 1 == arrivals_.size() ? 0 : last_input_ + 1;
  } while (arrivals_[last_input_].empty() || arrivals_[last_input_].front().cycle != oldest);
  std::deque<Arrival>& queue = arrivals_[last_input_];
  const Arrival taken = queue.front();
  queue.pop_front();
  if (std::ssize(queue) == config_.queue_depth) {
    Arrival& held = queue.back();
    held.cycle = std::max(held.cycle, cycle);
    input(last_input_).accept(*held.request, clock().edge(held.cycle));
  }
  return taken;
}

}  // namespace xsim
