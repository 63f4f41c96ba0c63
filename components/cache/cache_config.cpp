#include "components/cache/cache_config.hpp"

#include <fmt/core.h>

namespace xsim {
namespace {

constexpr Count max_lines = Count{1} << 26;

/// Lines are only ever given in bytes, so the unit may be left out.
Accepts<Count> line_bytes() {
  Accepts<Count> bytes = accepts::bytes(1, 64 * KiB);
  bytes.read = [with_unit = bytes.read](const Node& node) {
    const bool is_bare = node.value().find_first_not_of("0123456789") == std::string::npos;
    return with_unit(Node::scalar(node.key, node.text + (is_bare ? " B" : ""), node.where));
  };
  return bytes;
}

Schema<CacheConfig> cache_schema() {
  using C = CacheConfig;
  using accepts::choice;
  using accepts::count;
  return Schema<C>()
      .derived("clock", &C::clock, accepts::clock(), "the machine's", "Its own clock.")
      .required("size", &C::size, accepts::bytes(1, 64 * GiB), "Capacity.")
      .optional("ways", &C::ways, count(1, 65536), "8", "Lines in a set.")
      .optional("line", &C::line, line_bytes(), "64 B", "What one tag covers; a power of two.")
      .derived("sector", &C::sector, line_bytes(), "line",
               "The part of a line that is fetched, and is dirty, on its own.")
      .optional("replacement", &C::replacement,
                choice<Replacement>({"lru", "fifo", "random", "srrip"}), "lru",
                "Which line of a full set leaves.")
      .optional("write_policy", &C::write_policy,
                choice<WritePolicy>({"write_back", "write_through"}), "write_back",
                "Whether a write goes on when its line leaves, or at once.")
      .optional("write_allocate", &C::write_allocate, accepts::flag(), "true",
                "Whether a write that misses takes a line.")
      .optional("fetches_on_write", &C::fetches_on_write, accepts::flag(), "false",
                "Such a write fetches even the sectors that it fills, as a CPU does to own them.")
      .optional("mshrs", &C::mshrs, count(1, 65536), "16",
                "Lines that may be on their way at once. The last cache behind scratchpads gets "
                "enough to keep the memory busy, unless this is set.")
      .optional("mshr_targets", &C::mshr_targets, count(1, 4096), "16",
                "Accesses that may wait for one such line.")
      .derived("write_buffer", &C::write_buffer, count(1, 65536), "mshrs",
               "Lines written to the level behind that it has not yet acknowledged.")
      .optional("queue_depth", &C::queue_depth, count(1, 4096), "8",
                "Requests of one sender that may wait for their lookup.")
      .optional("banks", &C::banks, count(1, 4096), "4", "Banks, over which lines are interleaved.")
      .derived("bank_width", &C::bank_width, accepts::bytes(1, 64 * KiB), "line",
               "What a bank moves in a cycle. The bandwidth is banks * bank_width a cycle.")
      .optional("hit_latency", &C::hit_latency, accepts::delay(), "4 cycles",
                "From a lookup to its answer, or to its miss going on.")
      .optional("prefetcher", &C::prefetcher, choice<PrefetchKind>({"none", "stream", "stride"}),
                "none",
                "stream follows adjacent lines, up or down; stride follows any constant step.")
      .optional("prefetch_degree", &C::prefetch_degree, count(1, 256), "4",
                "Steps that it runs ahead.")
      .optional("prefetch_streams", &C::prefetch_streams, count(1, 256), "16",
                "Streams that it follows.")
      .optional("holds", &C::holds, choice<Contents>({"data", "instructions"}), "data",
                "A cache for instructions takes the I lines of a lackey trace.");
}

void check_geometry(const CacheConfig& config, const Node& keys) {
  if (!is_power_of_two(config.line)) reject(keys, "line", "must be a power of two");
  if (config.line % config.sector != 0 || config.line / config.sector > 64) {
    reject(keys, "sector",
           fmt::format("must cut the {} B line into 1 to 64 equal parts", config.line));
  }
  if (config.size % (config.ways * config.line) != 0) {
    reject(keys, "size",
           fmt::format("{} B is not a whole number of sets of {} ways x {} B", config.size,
                       config.ways, config.line));
  }
  if (config.size / config.line > max_lines) reject(keys, "size", "makes over 2^26 lines");
  if (config.bank_width > config.line) reject(keys, "bank_width", "is wider than a line");
  for (const char* key : {"prefetch_degree", "prefetch_streams"}) {
    if (config.prefetcher == PrefetchKind::none && keys.find(key) != nullptr) {
      reject(keys, key, "there is no prefetcher; add `prefetcher: stream` or `stride`");
    }
  }
}

void complete_cache(CacheConfig& config, const Node& keys, Configured& result) {
  if (config.sector == 0) config.sector = config.line;
  if (config.bank_width == 0) config.bank_width = config.line;
  if (config.write_buffer == 0) config.write_buffer = config.mshrs;
  check_geometry(config, keys);
  result.clock = config.clock.value_or(result.clock);
  result.can.capacity = config.size;
  result.can.bytes_per_second = real(config.banks * config.bank_width) * result.clock.hertz();
  result.can.access_bytes = config.line;
  result.can.bytes_in_flight = config.write_buffer * config.line;
  result.can.latency = result.clock.edge(result.clock.cycles(config.hit_latency));
  result.can.holds_instructions = config.holds == Contents::instructions;
}

double hit_rate(std::span<const Count> counters) {
  const Count accesses = counters[cache_counter::reads] + counters[cache_counter::writes];
  return share(
      real(accesses - counters[cache_counter::read_misses] - counters[cache_counter::write_misses]),
      real(accesses));
}

}  // namespace

ComponentType cache_type() {
  const Schema<CacheConfig> schema = cache_schema();
  return {.name = "cache",
          .role = Role::cache,
          .summary = "A set-associative, sectored, non-blocking cache with real tags.",
          .parameters = schema.parameters(),
          .counters = {{"reads", Growth::reads,
                        "Read accesses: requests up to a line long, or lines of longer ones."},
                       {"writes", Growth::writes, "Write accesses."},
                       {"read_misses", Growth::reads,
                        "Reads of a sector that was neither there nor on its way."},
                       {"write_misses", Growth::writes, "The same for writes."},
                       {"mshr_merges", Growth::traffic,
                        "Lookups that waited for a fill already on its way."},
                       {"prefetches", Growth::reads, "Lines that the prefetcher fetched."},
                       {"useful_prefetches", Growth::reads, "Those that were then used."},
                       {"write_backs", Growth::writes, "Dirty lines evicted."},
                       {"read_bytes", Growth::reads, "Bytes that senders read."},
                       {"write_bytes", Growth::writes, "Bytes that senders wrote."},
                       {"fill_bytes", Growth::reads, "Bytes read from the level behind."},
                       {"written_out_bytes", Growth::writes, "Bytes written to it."},
                       {"stall_cycles", Growth::traffic,
                        "Cycles without a free MSHR, target, way or write buffer."}},
          .ratios = {{"hit_rate", hit_rate, "Accesses that did not miss, over all accesses."}},
          .configure = configure_with(schema, complete_cache),
          .pricing = cache_costs()};
}

}  // namespace xsim
