#pragma once

#include <functional>
#include <optional>

#include "sim/serving/engine/kv_layout.hpp"
#include "sim/serving/engine/step.hpp"

namespace xsim::serving {

/// How an engine forms its steps. settings.cpp says what each field means.
struct Policy {
  Count max_sequences = 256;
  Count max_step_tokens = 2048;
  bool chunked_prefill = true;
  bool mixed_steps = true;
  double output_reserve = 0;
  bool prefix_cache = true;
  bool async_scheduling = false;
  Count draft_tokens = 0;
  double acceptance_length = 1;
};

/// The host's work, in seconds.
struct HostTimes {
  /// The chip waits for these two in each step.
  double step_s = 0;
  double sequence_s = 0;
  /// With asynchronous scheduling, this runs during the step before.
  double preparation_s = 0;
  /// From a client to the scheduler.
  double request_s = 0;
};

/// Alike workers, each of which is an engine with its chips.
struct Fleet {
  Count workers = 1;
  /// A worker's data-parallel ranks. Each has its own requests, and all step together.
  Count ranks = 1;
  Count stages = 1;
  /// The share of the layers on the stage with the most.
  double fullest_stage = 1;
  Count chips_per_worker = 1;
  KvLayout kv{};
  /// The KV blocks of a rank.
  Count blocks = 1;
  StepTimer* timer = nullptr;

  [[nodiscard]] Count chips() const { return workers * chips_per_worker; }
};

enum class Router { least_loaded, round_robin };

struct System {
  /// With `prefill`, these only decode.
  Fleet fleet{};
  std::optional<Fleet> prefill{};
  /// The cost of moving a prompt's cache from a prefill worker.
  std::function<Cost(Count tokens)> transfer{};
  Policy policy{};
  HostTimes host{};
  Router router = Router::least_loaded;
  Count seed = 0;

  [[nodiscard]] Count chips() const { return fleet.chips() + (prefill ? prefill->chips() : 0); }
};

}  // namespace xsim::serving
