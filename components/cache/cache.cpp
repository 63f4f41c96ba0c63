#include "components/cache/cache.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "components/common/registry.hpp"

namespace xsim {
namespace {

const Registered<Cache, CacheConfig> cache_entry(cache_type());

}  // namespace

/// Sends the fills and writes of a lookup that is answered at `cycle`, through the MSHRs and the
/// write buffer.
struct Cache::TimedPort {
  Cache& cache;
  Cycles cycle;

  void count(std::size_t index) const { ++cache.counter(index); }
  void fetch(CacheLine& line, Mask sectors) const { cache.fetch(line, sectors, cycle); }
  void write_out(const Access& access) const {
    buffer(cache.send_out(true, access.place.number * cache.config().line + access.offset,
                          access.bytes, cycle));
  }
  void write_back(Count number, Mask sectors) const {
    Outgoing* last = nullptr;
    cache.lines_.for_each_run(number, sectors, [&](Count address, Count bytes) {
      last = &cache.send_out(true, address, bytes, cycle);
    });
    buffer(*last);
  }
  void buffer(Outgoing& write) const {
    ++write.buffered_lines;
    ++cache.buffered_lines_;
  }

  [[nodiscard]] bool can_evict(const CacheLine& way) const { return cache.can_evict(way); }
  [[nodiscard]] bool can_prefetch() const {
    return std::ssize(cache.queued_prefetches_) <
           cache.config().prefetch_degree * cache.config().prefetch_streams;
  }
  /// A prefetch queues until an MSHR is free.
  void prefetch(CacheLine& way) const {
    way.mshr = no_mshr_yet;
    cache.queued_prefetches_.push_back(&way);
  }
  void end_prefetches() const {
    // The demand miss goes on its own, so that it does not wait for the lines after it.
    cache.growing_[0] = nullptr;
    cache.send_prefetches(cycle);
  }
};

/// Passes fills and writes on as functional accesses, merging adjacent lines.
class Cache::FunctionalPort {
 public:
  FunctionalPort(Cache& cache, std::span<Count> counters)
      : cache_(cache), counters_(counters), passes_on_(cache.output().can_warm) {}

  void count(std::size_t index) { ++counters_[index]; }
  void fetch(const CacheLine& line, Mask sectors) { pass_sectors(false, line.number, sectors); }
  void write_out(const Access& access) {
    pass(true, access.place.number * cache_.config().line + access.offset, access.bytes);
  }
  void write_back(Count number, Mask sectors) { pass_sectors(true, number, sectors); }

  static bool can_evict(const CacheLine& /*way*/) { return true; }
  static bool can_prefetch() { return true; }
  void prefetch(CacheLine& way) {
    cache_.contents_.add_valid(way, cache_.lines_.all_sectors());
    fetch(way, cache_.lines_.all_sectors());
  }
  static void end_prefetches() {}

  [[gnu::noinline]] void flush(bool is_write) {
    Extent run = std::exchange(runs_[is_write ? 1 : 0], {});
    counters_[is_write ? cache_counter::written_out_bytes : cache_counter::fill_bytes] +=
        run.length;
    while (passes_on_ && run.length > 0) {
      const Count bytes = std::min(run.length, cache_.share_.adjacent_bytes(run.address));
      cache_.warm_behind(
          0, {.is_write = is_write, .address = cache_.share_.expand(run.address), .length = bytes},
          counters_);
      run = {run.address + bytes, run.length - bytes};
    }
  }

 private:
  void pass_sectors(bool is_write, Count number, Mask sectors) {
    cache_.lines_.for_each_run(number, sectors,
                               [&](Count address, Count bytes) { pass(is_write, address, bytes); });
  }
  void pass(bool is_write, Count local_address, Count bytes) {
    Extent& run = runs_[is_write ? 1 : 0];
    if (run.address + run.length != local_address && passes_on_) {
      flush(is_write);
      run.address = local_address;
    }
    run.length += bytes;
  }

  Cache& cache_;
  std::span<Count> counters_;
  /// False if the level behind takes no functional accesses, as a main memory does not.
  bool passes_on_;
  /// The last fill and the last write, which adjacent lines may still join.
  std::array<Extent, 2> runs_{};
};

Cache::Cache(sc_core::sc_module_name name, const Placement& placement, const CacheConfig& config)
    : CacheFront(name, placement, config),
      share_(placement.share),
      lines_(config),
      contents_(config),
      mshrs_(no_mshr_yet + 1 + config.mshrs) {
  for (auto number = static_cast<std::uint32_t>(mshrs_.size() - 1); number > no_mshr_yet; --number)
    free_mshrs_.push_back(number);
}

void Cache::expect(const Request& request) {
  contents_.expect(lines_.line().quotient(share_.compact(request.address)));
}

void Cache::on_response(Request& request, Time at) {
  const Cycles cycle = clock().cycle_at(at);
  returns_.add(cycle, &static_cast<Outgoing&>(request));
  last_return_ = std::max(last_return_, cycle);
  wake_at(cycle);
}

void Cache::step(Cycles cycle) {
  while (returns_.next_due() <= cycle) take_return(*returns_.pop(), cycle);
  send_prefetches(cycle);
  growing_ = {};
  const auto start = [&](const Arrival& arrival) {
    current_ = &jobs_.take();
    *current_ = {arrival.request, arrival.input, 0, 0, false, 1, cycle};
  };
  const Cycles next = serve(cycle, start, [&] {
    const bool is_through = walk(*current_);
    growing_ = {};
    if (is_through) finish_part(*current_, cycle);
    return is_through;
  });
  for (; !outbox_.empty() && !output().is_held(); outbox_.pop_front()) {
    output().send(*outbox_.front(), clock().edge(outbox_.front()->ready));
  }
  wake_at(std::min(returns_.next_due(), next));
}

[[gnu::flatten]] bool Cache::walk(CacheJob& job) {
  const Request& request = *job.request;
  for (; job.row < request.rows; ++job.row, job.offset = 0) {
    const Extent extent = request.run(job.row);
    const bool is_through = contents_.for_each_line(
        lines_, share_.compact(extent.address) + job.offset, extent.length - job.offset,
        request.is_write, [&](const Access& access) {
          if (!look_up(job, access, extent.length)) return false;
          job.offset += access.bytes;
          return true;
        });
    if (!is_through) return false;
  }
  return true;
}

bool Cache::can_evict(const CacheLine& way) const {
  return way.mshr == CacheLine::no_mshr &&
         (!contents_.is_dirty(way) || buffered_lines_ < config().write_buffer);
}

bool Cache::look_up(CacheJob& job, const Access& access, Count run_bytes) {
  CacheContents::Lookup lookup = contents_.look_up(access);
  const auto& [way, missing, to_fetch, passes_by, writes_out] = lookup;
  const std::uint32_t awaited = way.is_hit ? way.line->mshr : CacheLine::no_mshr;
  if (awaited == no_mshr_yet) return false;
  const Mshr* const mshr = awaited != CacheLine::no_mshr ? &mshrs_[awaited] : nullptr;
  const bool merges =
      !passes_by && mshr != nullptr && (access.touched & mshr->pending_sectors) != 0;

  if (!way.is_hit && !passes_by && !can_evict(*way.line)) return false;
  if (writes_out && buffered_lines_ >= config().write_buffer) return false;
  if (to_fetch != 0 && mshr == nullptr) {
    const Count bytes_left = run_bytes - job.offset;
    const Count needed = growing_[0] != nullptr || bytes_left <= config().line
                             ? 1
                             : mshrs_to_start(ceil_div(bytes_left, config().line));
    if (mshrs_in_use() + needed > config().mshrs) return false;
  }
  const bool waits = merges || to_fetch != 0;
  if (waits && mshr != nullptr && std::ssize(mshr->targets) >= config().mshr_targets) return false;

  TimedPort port{*this, use_bank(access.place.number, access.bytes)};
  job.ready = std::max(job.ready, port.cycle);
  count(job, access, run_bytes, missing != 0);
  if (merges) ++counter(cache_counter::mshr_merges);
  contents_.apply(access, lookup, port);
  if (waits) {
    mshrs_[way.line->mshr].targets.push_back(&job);
    ++job.unfinished;
  }
  return true;
}

/// A run of up to a line is one access, and at most one miss, even across two lines.
void Cache::count(CacheJob& job, const Access& access, Count run_bytes, bool is_miss) {
  if (job.offset == 0 || run_bytes > config().line) {
    ++counter(access.is_write ? cache_counter::writes : cache_counter::reads);
    job.has_missed = false;
  }
  if (is_miss && !std::exchange(job.has_missed, true)) {
    ++counter(access.is_write ? cache_counter::write_misses : cache_counter::read_misses);
  }
  counter(access.is_write ? cache_counter::write_bytes : cache_counter::read_bytes) += access.bytes;
}

[[gnu::flatten]] void Cache::warm(const Request& request, std::span<Count> counters) {
  FunctionalPort port(*this, counters);
  Count accesses = 0;
  Count misses = 0;
  for (Count row = 0; row < request.rows; ++row) {
    const Extent extent = request.run(row);
    Count lines = 0;
    Count missed = 0;
    contents_.for_each_line(lines_, share_.compact(extent.address), extent.length, request.is_write,
                            [&](const Access& access) {
                              CacheContents::Lookup lookup = contents_.look_up(access);
                              contents_.apply(access, lookup, port);
                              ++lines;
                              missed += lookup.missing != 0 ? 1 : 0;
                              return true;
                            });
    accesses += extent.length > config().line ? lines : 1;
    misses += extent.length > config().line ? missed : std::min<Count>(1, missed);
  }
  using namespace cache_counter;
  counters[request.is_write ? writes : reads] += accesses;
  counters[request.is_write ? write_misses : read_misses] += misses;
  counters[request.is_write ? write_bytes : read_bytes] += request.bytes();
  port.flush(true);
  port.flush(false);
}

void Cache::fetch(CacheLine& line, Mask sectors, Cycles cycle) {
  if (line.mshr == CacheLine::no_mshr) {
    line.mshr = free_mshrs_.back();
    free_mshrs_.pop_back();
    mshrs_[line.mshr].line = &line;
    mshrs_[line.mshr].pending_sectors = 0;
  }
  Mshr& mshr = mshrs_[line.mshr];
  mshr.pending_sectors |= sectors;
  lines_.for_each_run(line.number, sectors, [&](Count address, Count bytes) {
    send_out(false, address, bytes, cycle).mshrs.push_back(&mshr);
    ++mshr.fills;
  });
}

void Cache::send_prefetches(Cycles cycle) {
  for (; !queued_prefetches_.empty() && mshrs_in_use() < config().mshrs;
       queued_prefetches_.pop_front()) {
    CacheLine& line = *queued_prefetches_.front();
    line.mshr = CacheLine::no_mshr;
    contents_.add_valid(line, lines_.all_sectors());
    fetch(line, lines_.all_sectors(), cycle);
  }
}

Cache::Outgoing& Cache::send_out(bool is_write, Count local_address, Count bytes, Cycles cycle) {
  counter(is_write ? cache_counter::written_out_bytes : cache_counter::fill_bytes) += bytes;
  Outgoing* out = growing_[is_write ? 1 : 0];
  if (out == nullptr || out->local_end != local_address || local_address >= out->local_limit)
    out = &outgoing_for(is_write, local_address);
  out->length += bytes;
  out->local_end = local_address + bytes;
  out->ready = cycle;
  return *out;
}

[[gnu::noinline]] Cache::Outgoing& Cache::outgoing_for(bool is_write, Count local_address) {
  const Count address = share_.expand(local_address);
  Outgoing*& growing = growing_[is_write ? 1 : 0];
  if (growing == nullptr || growing->address + growing->length != address ||
      address % largest_outgoing == 0) {
    growing = &outgoing_.take();
    static_cast<Request&>(*growing) = {.is_write = is_write, .address = address};
    growing->buffered_lines = 0;
    outbox_.push_back(growing);
  }
  growing->local_limit = local_address + std::min(largest_outgoing - address % largest_outgoing,
                                                  share_.adjacent_bytes(local_address));
  return *growing;
}

[[gnu::flatten]] void Cache::take_return(Outgoing& outgoing, Cycles cycle) {
  buffered_lines_ -= outgoing.buffered_lines;
  for (Mshr* mshr : outgoing.mshrs) {
    if (--mshr->fills > 0) continue;
    for (CacheJob* job : mshr->targets) finish_part(*job, cycle);
    mshr->targets.clear();
    free_mshrs_.push_back(std::exchange(mshr->line->mshr, CacheLine::no_mshr));
  }
  outgoing.mshrs.clear();
  outgoing_.give_back(outgoing);
}

void Cache::finish_part(CacheJob& job, Cycles cycle) {
  job.ready = std::max(job.ready, cycle);
  if (--job.unfinished == 0) answer(job);
}

[[gnu::noinline]] void Cache::answer(CacheJob& job) {
  input(job.input).respond(*job.request, clock().edge(job.ready));
  jobs_.give_back(job);
}

void Cache::explain_waits(std::vector<std::string>& lines) const {
  MemoryModule::explain_waits(lines);
  if (outgoing_.in_use() > 0) {
    lines.push_back(fmt::format("{} waits for {} fills and {} written lines", label(),
                                mshrs_in_use(), buffered_lines_));
  }
}

}  // namespace xsim
