#pragma once

#include "sim/frontend/llm_source.hpp"
#include "sim/serving/engine/kv_layout.hpp"

namespace xsim::serving {

/// What a model takes of the fullest chip's memory.
struct Footprint {
  /// The weights, and the activations of the largest step.
  Count fixed_bytes = 0;
  /// The part of that which is the layers' weights.
  Count layer_bytes = 0;
  KvLayout kv{.layers = {}};

  /// Adds a drafter: another model, or extra heads that are `share_of_layers` as large.
  void add(const Footprint& drafter);
  void add_heads(double share_of_layers);
};

/// `pass` is a `whole_pass` of one sequence on each rank, with a `context` past any window.
[[nodiscard]] Footprint footprint_of(const Workload& pass, Count context, Count window);

}  // namespace xsim::serving
