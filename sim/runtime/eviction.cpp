#include "sim/runtime/eviction.hpp"

#include <algorithm>

#include "components/cache/cache_config.hpp"
#include "sim/runtime/roofline.hpp"

namespace xsim {
namespace {

/// How many sets' worth of other lines push out any line.
double refills_to_evict(Replacement policy) {
  switch (policy) {
    case Replacement::lru: return 1;
    // With FIFO, lines that hit evict nothing.
    case Replacement::fifo: return 2;
    // As with FIFO, and a line that has hit also survives three rounds of ageing.
    case Replacement::srrip: return 5;
    case Replacement::random: break;
  }
  return HUGE_VAL;
}

/// A safety margin for `fast`, whose caches see only a sample of the traffic.
constexpr double spare_refills = 0.25;

}  // namespace

Eviction::Eviction(const Machine& machine, const Component& cache) {
  double held_in_front = 0;
  const Component* front = nullptr;
  for (const Component* level : machine.memory_path()) {
    if (level == &cache) break;
    if (level->role() == Role::cache) held_in_front += bytes_held_by(*level);
    front = level;
  }
  const auto* config = std::any_cast<CacheConfig>(&cache.config);
  const bool is_sliced = cache.count > 1 && front != nullptr && front->role() == Role::interconnect;
  // A private cache may see none of what other cores read, and a plug-in's policy is not known.
  if (config == nullptr || (cache.count > 1 && !is_sliced)) return;
  way_bytes_ = real(cache.count) * real(config->size) / real(config->ways);
  uneven_bytes_ = is_sliced ? 2 * real(cache.count) * real(front->can.interleave) : 0;
  needed_ = (refills_to_evict(config->replacement) + spare_refills) * real(config->ways) +
            held_in_front / way_bytes_;
}

double Eviction::min_lines(const WeightMatrix& matrix, Count layers) const {
  // Only adjacent bytes are sure to spread evenly over the sets.
  const double runs = matrix.tensor.per_layer == matrix.bytes ? 1 : real(layers);
  const double run_bytes = real(layers) * real(matrix.bytes) / runs;
  return runs * std::floor(std::max(0.0, run_bytes - uneven_bytes_) / way_bytes_);
}

double Eviction::max_lines(const WeightMatrix& matrix) const {
  return std::ceil((real(matrix.bytes) + uneven_bytes_) / way_bytes_) + 1;
}

}  // namespace xsim
