#include "sim/ir/graph/layer_loop.hpp"

#include <algorithm>

namespace xsim {
namespace {

using Layer = std::vector<std::size_t>;

/// For each shift, how many layers from there on equal the first ones: the Z-function.
std::vector<std::size_t> matches_with_start(std::span<const Layer> layers) {
  std::vector<std::size_t> matches(layers.size());
  for (std::size_t shift = 1, from = 0, end = 0; shift < layers.size(); ++shift) {
    std::size_t& length = matches[shift];
    length = shift < end ? std::min(end - shift, matches[shift - from]) : 0;
    while (shift + length < layers.size() && layers[length] == layers[shift + length]) ++length;
    if (shift + length <= end) continue;
    from = shift;
    end = shift + length;
  }
  return matches;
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
    const std::vector<std::size_t> matches = matches_with_start(layers);
    std::size_t period = 1;
    std::size_t times = 1;
    for (std::size_t shift = 1; shift <= layers.size() / 2; ++shift) {
      const std::size_t repeats = 1 + matches[shift] / shift;
      if (repeats == 1 || repeats * shift <= times * period) continue;
      period = shift;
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
