#include "sim/sampling/slice_sample.hpp"

#include <algorithm>

#include "components/interconnect/interconnect_config.hpp"

namespace xsim {
namespace {

constexpr Count max_stride = 16;
constexpr Count min_groups = 2;
/// Of the granules that a core has in flight, this many must lie in the sample.
constexpr Count min_sampled_granules = 8;

}  // namespace

SliceSample::SliceSample(const Machine& machine) {
  const std::vector<const Component*> path = machine.memory_path();
  const Component& first = *path.front();
  const auto* crossbar = std::any_cast<InterconnectConfig>(&first.config);
  if (crossbar == nullptr || crossbar->topology != Topology::crossbar || !crossbar->address_hash ||
      crossbar->multicast || crossbar->dies > 1 || first.count > 1 || machine.stores.size() > 1 ||
      path[1]->role() != Role::cache)
    return;
  const Count groups = path.back()->count;
  if (std::any_of(path.begin() + 1, path.end(), [&](const Component* level) {
        return level->role() == Role::interconnect || level->count % groups != 0;
      }))
    return;
  const Component& dma = machine.dma();
  // The sampled crossbar never holds a sender back.
  if (crossbar->queue_depth < dma.can.requests_in_flight()) return;
  const Count granules = dma.can.bytes_in_flight / crossbar->interleave;
  groups_ = groups;
  stride_ = std::clamp<Count>(std::min(groups / min_groups, granules / min_sampled_granules), 1,
                              max_stride);
}

}  // namespace xsim
