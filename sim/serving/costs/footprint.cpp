#include "sim/serving/costs/footprint.hpp"

namespace xsim::serving {

void Footprint::add(const Footprint& drafter) {
  fixed_bytes += drafter.fixed_bytes;
  kv.layers.insert(kv.layers.end(), drafter.kv.layers.begin(), drafter.kv.layers.end());
  kv.state_bytes += drafter.kv.state_bytes;
}

void Footprint::add_heads(double share_of_layers) {
  const auto grow = [&](Count& bytes) { bytes += rounded(share_of_layers * real(bytes)); };
  fixed_bytes += rounded(share_of_layers * real(layer_bytes));
  for (KvLayout::Layers& some : kv.layers) grow(some.bytes_per_token);
  grow(kv.state_bytes);
}

Footprint footprint_of(const Workload& pass, Count context, Count window) {
  const auto on_stage = [&](Count bytes) {
    return rounded(real(bytes) * pass.parallelism.fullest_stage);
  };
  Footprint footprint{memory_per_chip(pass)};
  for (const Storage& storage : pass.storages.all()) {
    if (storage.content == Content::activations || storage.place != PipelinePlace::spread) continue;
    if (storage.content != Content::kv_cache) {
      footprint.layer_bytes += on_stage(storage.total_bytes());
      continue;
    }
    footprint.fixed_bytes -= on_stage(storage.total_bytes());
    const Count bytes = product(storage.bytes(), storage.layers);
    if (storage.is_state) {
      footprint.kv.state_bytes += on_stage(bytes);
      continue;
    }
    std::vector<KvLayout::Layers>& layers = footprint.kv.layers;
    const Count kept = storage.wraps ? window : 0;
    auto alike = std::ranges::find(layers, kept, &KvLayout::Layers::window);
    if (alike == layers.end()) alike = layers.insert(alike, {0, kept});
    alike->bytes_per_token += on_stage(bytes / (storage.wraps ? window : context));
  }
  return footprint;
}

}  // namespace xsim::serving
