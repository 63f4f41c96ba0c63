#include "sim/ir/graph/workload.hpp"

namespace xsim {

std::vector<LayerLoop> Phase::schedule() const {
  std::vector<LayerLoop> loops;
  bool has_interleaved = false;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (interleaving.empty() || stages[i].place != PipelinePlace::spread) {
      loops.push_back({stages[i].layers, {i}});
    } else if (!std::exchange(has_interleaved, true)) {
      loops.insert(loops.end(), interleaving.begin(), interleaving.end());
    }
  }
  return loops;
}

}  // namespace xsim
