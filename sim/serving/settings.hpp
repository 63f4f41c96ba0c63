#pragma once

#include "sim/base/parameters.hpp"
#include "sim/machine/stack.hpp"
#include "sim/serving/costs/simulated_steps.hpp"
#include "sim/serving/engine/summary.hpp"
#include "sim/serving/engine/system.hpp"

namespace xsim::serving {

/// Where the requests come from.
struct LoadSettings {
  double rate = 0;
  Count concurrency = 0;
  std::optional<Node> requests;
  Count count = 0;
  double length_ratio = 1;
  Count shared_prefix_tokens = 0;
  double speedup = 1;
};

struct MemorySettings {
  enum class Basis { total, free };

  double fraction = 1;
  Basis basis = Basis::total;
  Count kv_tokens = 0;
  Count block_tokens = 1;
};

/// Separate prefill workers. A degree of 0 is the `llm`'s.
struct PrefillSettings {
  Count replicas = 1;
  Count tensor_parallel = 0;
  Count pipeline_parallel = 0;
  Count data_parallel = 0;
  Count expert_parallel = 0;
  Location where{};
};

/// A workload's `serving` map, with its engine's defaults.
struct Settings {
  std::string engine;
  LoadSettings load;
  Policy policy;
  MemorySettings memory;
  GraphSizes graphs;
  std::optional<Collectives::Library> collectives;
  Count replicas = 1;
  Router router = Router::least_loaded;
  std::optional<PrefillSettings> prefill;
  std::optional<Node> draft_model;
  Count draft_layers = 1;
  Limits limits;
  Count seed = 0;
  /// As the user wrote them.
  Node keys;
  std::vector<std::string> warnings;

  [[nodiscard]] Location place_of(std::string_view key) const {
    const Node* given = keys.find(key);
    return given != nullptr ? given->where : keys.where;
  }
};

/// `engine` is the file whose `serving` has the defaults, or empty. Throws InputError.
[[nodiscard]] Settings read_settings(Node keys, const std::string& engine);

/// Whether a `serving` map says where the requests come from.
[[nodiscard]] bool has_load(const Node& keys);

const std::vector<Parameter>& serving_parameters();
const std::vector<Parameter>& prefill_parameters();

}  // namespace xsim::serving
