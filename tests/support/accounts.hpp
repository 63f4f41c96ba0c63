#pragma once

#include "components/cache/cache_config.hpp"
#include "tests/support/checks.hpp"

// What must hold of every run.
namespace xsim::test {

inline void check_bounds(const Machine& chip, const Figures& figures) {
  CHECK(figures.time_s >= figures.roofline_time_s);
  CHECK(figures.utilization() <= 1);
  CHECK(figures.bandwidth_utilization() <= 1);
  CHECK(figures.time_s == Approx(chip.clock.seconds(figures.cycles.total())));
  CHECK(*std::ranges::min_element(figures.cycles.spent) >= 0);
}

inline void check_causes(const Machine& chip, const RunResult& result) {
  for (const Component& unit : chip.components) {
    if (unit.role() > Role::vector_unit) continue;
    Cycles sum = 0;
    for (const std::string_view cause : cause_names)
      sum += counter(result, unit.name, std::string(cause) + "_cycles");
    CHECK(sum == unit.count * cycles(result));
  }
}

/// Nobody waits for a prefetch, so a count may start or end with that many bytes on their way.
inline Count unawaited_reads(const Component& level) {
  const auto* cache = std::any_cast<CacheConfig>(&level.config);
  if (cache == nullptr || cache->prefetcher == PrefetchKind::none) return 0;
  return level.count * cache->mshrs * cache->line;
}

/// No component moves more than its peak, and a scratchpad's traffic includes its units'.
inline void check_peaks(const Machine& chip, const RunResult& result) {
  constexpr double rounding = 1e-9;
  for (const ComponentResult& component : result.components) {
    INFO(component.name);
    CHECK(component.load <= 1 + rounding);
  }
  const Component& scratchpad = chip.dma();
  Count bytes = 0;
  for (const char* name : {"load_bytes", "store_bytes", "message_bytes"})
    bytes += counter(result, scratchpad.name, name);
  for (const Component& unit : chip.components)
    bytes += unit.role() <= Role::vector_unit ? counter(result, unit.name, "buffer_bytes") : 0;
  CHECK(real(bytes) <=
        chip.bandwidth_of(scratchpad) * real(result.chips) * result.total.time_s * (1 + rounding));
}

/// What each level sends on is what the next one takes in. DRAM rounds up to bursts, and serves
/// some single bursts from its queues.
inline void check_conservation(const Machine& chip, const RunResult& result) {
  const std::string& first = chip.dma().name;
  Count reads = counter(result, first, "load_bytes");
  Count writes = counter(result, first, "store_bytes");
  const Component* units = chip.units_in_memory();
  const Count in_banks =
      units != nullptr ? counter(result, chip.behind(*units)->name, "bank_bytes") : 0;
  CHECK(reads + writes + in_banks >= result.total.bytes);
  Count on_their_way = 0;
  Count prefetches = 0;
  // A scratchpad serves each byte as it is asked for, and a multicast read once.
  const auto leave_out_scratchpads = [&](const Component& level) {
    for (const std::size_t back : level.next) {
      const Component& store = chip.components[back];
      if (!store.can.is_on_chip || &store == &chip.main_memory()) continue;
      reads -= counter(result, store.name, "read_bytes");
      writes -= counter(result, store.name, "write_bytes");
    }
  };
  leave_out_scratchpads(chip.dma());
  for (const Component* level : chip.memory_path()) {
    const auto of = [&](const char* name) { return counter(result, level->name, name); };
    if (level->role() == Role::memory) {
      CHECK(of("read_bytes") + of("write_bytes") +
                of("joined_requests") * level->can.access_bytes >=
            reads + writes - on_their_way - prefetches);
      continue;
    }
    const bool is_cache = level->role() == Role::cache;
    CHECK(std::abs(of("read_bytes") + (is_cache ? 0 : of("multicast_bytes")) - reads) <=
          prefetches);
    // A warm-up is not counted, and its last writes may arrive after it.
    CHECK(of("write_bytes") <= writes + (chip.stack.harness.warm_caches ? on_their_way : 0));
    CHECK(of("write_bytes") >= writes - on_their_way);
    // The run may end while a cache's last writes are in its write buffer.
    on_their_way = level->count * level->can.bytes_in_flight;
    prefetches += unawaited_reads(*level);
    reads = of(is_cache ? "fill_bytes" : "read_bytes");
    writes = of(is_cache ? "written_out_bytes" : "write_bytes");
    leave_out_scratchpads(*level);
  }
}

}  // namespace xsim::test
