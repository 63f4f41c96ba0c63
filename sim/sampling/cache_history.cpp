#include "sim/sampling/cache_history.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// How finely states are told apart: by reuse distance, and by the dirty and the filled share.
constexpr double steps_per_doubling = 3;
constexpr double steps_near_capacity = 12;
constexpr double dirty_steps = 8;
constexpr double filled_steps = 4;
/// Sets fill unevenly, so some lines outlast the capacity.
constexpr double horizon_in_capacities = 1.5;
/// The caches' initial state hardly matters to a launch with this many times their capacity.
constexpr double unswayed_footprint = 16;
constexpr std::size_t max_tensors = 4096;

/// Levels mostly hold copies of each other's lines.
double largest_level(const Machine& machine) {
  Count bytes = 0;
  for (const Component* cache : machine.caches())
    bytes = std::max(bytes, cache->count * cache->can.capacity);
  return real(bytes);
}

}  // namespace

CacheHistory::CacheHistory(const Machine& machine)
    : capacity_(largest_level(machine)),
      horizon_(horizon_in_capacities * capacity_),
      nearest_(real(machine.caches().front()->can.capacity * machine.caches().front()->count) / 2) {
}

CacheHistory::State CacheHistory::state_for(const Launch& launch, const Profile& profile) const {
  if (profile.footprint >= unswayed_footprint * capacity_) return {};
  std::vector<Count> state(3 * profile.regions.size(), -1);
  bool is_borderline = false;
  double distance = 0;
  double dirty = 0;
  for (const Tensor& tensor : tensors_) {
    if (tensor.is_dirty) dirty += std::clamp(capacity_ - distance, 0.0, tensor.bytes);
    distance += tensor.bytes;
    for (std::size_t i = 0; i < profile.regions.size(); ++i) {
      if (profile.regions[i].start(launch) != tensor.start) continue;
      // Near the capacity, a small change in reuse distance turns all hits into misses.
      const double near = std::clamp(distance / capacity_, 0.5, horizon_in_capacities);
      is_borderline |= near > 0.5 && 2 * profile.regions[i].bytes > profile.footprint;
      state[3 * i] =
          std::llround(steps_per_doubling * std::log2(std::max(1.0, distance / nearest_)) +
                       steps_near_capacity * near);
      // A different kernel touches the tensor in another order, and from other cores.
      state[3 * i + 1] = tensor.user == launch.kernel ? 1 : 0;
      // Only bytes brought in since the last use can have evicted the tensor.
      state[3 * i + 2] = std::llround(
          std::log2(1 + filled_steps * filled_steps * (brought_ - tensor.brought) / capacity_));
    }
  }
  state.push_back(std::llround(dirty_steps * dirty / capacity_));
  state.push_back(std::llround(filled_steps * std::min(1.0, distance / capacity_)));
  return {state, is_borderline, distance >= capacity_ && dirty_steps * dirty >= capacity_};
}

Mask CacheHistory::held_regions(const Launch& launch, const Profile& profile) const {
  Mask held = 0;
  double distance = 0;
  for (const Tensor& tensor : tensors_) {
    distance += tensor.bytes;
    if (distance > capacity_) break;
    for (Count i = 0; i < std::min<Count>(64, std::ssize(profile.regions)); ++i) {
      const TensorUse& region = profile.regions[i];
      // An earlier launch may have touched only the start of the tensor.
      if (region.start(launch) == tensor.start && region.bytes <= capacity_) held |= bit(i);
    }
  }
  return held;
}

double CacheHistory::add(const Launch& launch, const Profile& profile) {
  double new_bytes = 0;
  // Written regions count as the most recently used.
  for (const bool is_written : {false, true}) {
    for (const TensorUse& region : profile.regions) {
      if (region.is_written != is_written) continue;
      Tensor tensor{region.start(launch), region.bytes, is_written, launch.kernel, brought_};
      new_bytes += region.bytes;
      if (const auto old = std::ranges::find(tensors_, tensor.start, &Tensor::start);
          old != tensors_.end()) {
        if (old->bytes < capacity_) new_bytes -= std::min(old->bytes, region.bytes);
        tensor.is_dirty |= old->is_dirty && old->bytes < capacity_;
        tensors_.erase(old);
      }
      tensors_.push_front(tensor);
    }
  }
  brought_ += new_bytes;
  std::size_t kept = 0;
  for (double distance = 0; kept < std::min(tensors_.size(), max_tensors) && distance < horizon_;)
    distance += tensors_[kept++].bytes;
  tensors_.resize(kept);
  return new_bytes;
}

}  // namespace xsim
