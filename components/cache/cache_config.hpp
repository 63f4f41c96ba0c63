#pragma once

#include "sim/machine/component/component_type.hpp"

namespace xsim {

enum class Replacement { lru, fifo, random, srrip };
enum class WritePolicy { write_back, write_through };
enum class PrefetchKind { none, stream, stride };
enum class Contents { data, instructions };

struct CacheConfig {
  std::optional<Clock> clock;
  Count size = 0;
  Count ways = 0;
  Count line = 0;
  Count sector = 0;
  Replacement replacement = Replacement::lru;
  WritePolicy write_policy = WritePolicy::write_back;
  bool write_allocate = true;
  bool fetches_on_write = false;
  Count mshrs = 0;
  Count mshr_targets = 0;
  Count write_buffer = 0;
  Count queue_depth = 0;
  Count banks = 0;
  Count bank_width = 0;
  Delay hit_latency;
  PrefetchKind prefetcher = PrefetchKind::none;
  Count prefetch_degree = 0;
  Count prefetch_streams = 0;
  Contents holds = Contents::data;

  [[nodiscard]] Count sets() const { return size / (ways * line); }
};

namespace cache_counter {
enum : std::size_t {
  reads,
  writes,
  read_misses,
  write_misses,
  mshr_merges,
  prefetches,
  useful_prefetches,
  write_backs,
  read_bytes,
  write_bytes,
  fill_bytes,
  written_out_bytes,
  stall_cycles,
  count
};
}

ComponentType cache_type();
PowerAreaModel cache_costs();

}  // namespace xsim
