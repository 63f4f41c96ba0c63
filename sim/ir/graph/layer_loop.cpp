#include "sim/ir/graph/layer_loop.hpp"

#include <algorithm>

namespace xsim {
namespace {

using Layer = std::vector<std::size_t>;

/// Longer patterns are written out, which keeps the search short.
constexpr std::size_t max_period = 256;

/// How often the first `period` layers come in a row.
std::size_t repeats_of(std::span<const Layer> layers, std::size_t period) {
  const auto differing = std::ranges::mismatch(layers.subspan(period), layers).in1;
  return static_cast<std::size_t>(differing - layers.begin()) / period;
}

}  // namespace

Count LayerLoop::runs_per_iteration(std::size_t stage) const {
  Count runs = std::ranges::count(stages, stage);
  for (const LayerLoop& inner : loops) runs += inner.times * inner.runs_per_iteration(stage);
  return runs;
}

/// Greedily takes the repeating pattern that covers the most layers.
std::vector<LayerLoop> roll_layers(std::span<const Layer> layers) {
  std::vector<LayerLoop> loops;
  while (!layers.empty()) {
    std::size_t period = 1;
    std::size_t times = repeats_of(layers, 1);
    for (std::size_t longer = 2; longer <= std::min(max_period, layers.size() / 2); ++longer) {
      const std::size_t repeats = repeats_of(layers, longer);
      if (repeats == 1 || repeats * longer <= times * period) continue;
      period = longer;
      times = repeats;
    }
    LayerLoop& loop = loops.emplace_back(LayerLoop{static_cast<Count>(times)});
    if (period == 1) {
      loop.stages = layers.front();
    } else {
      loop.loops = roll_layers(layers.first(period));
    }
    layers = layers.subspan(period * times);
  }
  return loops;
}

}  // namespace xsim
