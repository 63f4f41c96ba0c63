#include "sim/sampling/slice_sample.hpp"

#include <algorithm>

#include "components/interconnect/interconnect_config.hpp"

namespace xsim {
namespace {

constexpr Count max_stride = 16;
constexpr Count min_groups = 2;
/// Of the granules that a core has in flight, this many must lie in the sample.
constexpr Count min_sampled_granules = 8;
/// A granule of a later crossbar holds the sampled addresses of several real ones. Beyond this
/// span, it would hide how unevenly a tile loads that crossbar's targets.
constexpr Count max_folded_span = 64 * KiB;

/// Null for any other component.
const InterconnectConfig* as_hashed_crossbar(const Component& level) {
  const auto* config = std::any_cast<InterconnectConfig>(&level.config);
  return config != nullptr && config->topology == Topology::crossbar && config->address_hash &&
                 config->dies == 1
             ? config
             : nullptr;
}

}  // namespace

SliceSample::SliceSample(const Machine& machine) {
  const std::vector<const Component*> path = machine.memory_path();
  const InterconnectConfig* crossbar = as_hashed_crossbar(*path.front());
  if (crossbar == nullptr || crossbar->multicast || machine.stores.size() > 1 ||
      machine.units_in_memory() != nullptr || path[1]->role() != Role::cache)
    return;
  const Count groups = path.back()->count;
  if (std::any_of(path.begin() + 1, path.end(), [&](const Component* level) {
        return level->role() == Role::interconnect
                   ? as_hashed_crossbar(*level) == nullptr || level->count > 1
                   : level->count % groups != 0;
      }))
    return;
  const Component& dma = machine.dma();
  // The sampled crossbar never holds a sender back.
  if (crossbar->queue_depth < dma.can.requests_in_flight()) return;
  const Count granules = dma.can.bytes_in_flight / crossbar->interleave;
  Count stride = std::min({groups / min_groups, granules / min_sampled_granules, max_stride});
  for (const Component* level : std::span(path).subspan(1)) {
    if (level->role() == Role::interconnect)
      stride = std::min(stride, max_folded_span / level->can.interleave);
  }
  groups_ = groups;
  stride_ = std::max<Count>(1, stride);
}

}  // namespace xsim
