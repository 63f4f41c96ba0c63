#pragma once

#include <deque>

#include "components/cache/cache_contents.hpp"
#include "components/cache/cache_front.hpp"
#include "components/common/memory_protocol.hpp"

namespace xsim {

/// A request inside a cache.
struct CacheJob {
  Request* request = nullptr;
  std::size_t input = 0;
  /// The position of the next lookup.
  Count row = 0;
  Count offset = 0;
  /// Whether the access under way has been counted as a miss.
  bool has_missed = false;
  /// Outstanding parts: one for the lookups, and one for each line that the request waits for.
  Count unfinished = 0;
  Cycles ready = 0;
};

struct Mshr {
  CacheLine* line = nullptr;
  Mask pending_sectors = 0;
  Count fills = 0;
  std::vector<CacheJob*> targets;
};

/// Looks lines up strictly in order, so hits and misses do not depend on timing. A line takes its
/// way when it misses, and a lookup that lacks something stalls those behind it.
class Cache final : public CacheFront {
 public:
  Cache(sc_core::sc_module_name name, const Placement& placement, const CacheConfig& config);

  [[nodiscard]] Time busy_until() const override { return clock().edge(last_return_); }
  void explain_waits(std::vector<std::string>& lines) const override;
  void warm(const Request& request, std::span<Count> counters) override;
  [[nodiscard]] bool can_warm() const override { return true; }
  [[nodiscard]] Count dirty_bytes() const override {
    return contents_.dirty_sectors() * config().sector;
  }

 private:
  using Access = LineAccess;
  /// The `mshr` of a prefetched line that is waiting for an MSHR.
  static constexpr std::uint32_t no_mshr_yet = 1;
  struct TimedPort;
  class FunctionalPort;

  /// A fill or a write on its way out. Adjacent lines of one request travel together.
  struct Outgoing : Request {
    Cycles ready = 0;
    std::vector<Mshr*> mshrs;
    Count buffered_lines = 0;
    /// In the cache's own addresses: the request's end, and the limit up to which it may grow.
    Count local_end = 0;
    Count local_limit = 0;
  };

  void expect(const Request& request) override;
  void on_response(Request& request, Time at) override;
  void step(Cycles cycle) override;

  [[nodiscard]] Count mshrs_in_use() const { return config().mshrs - std::ssize(free_mshrs_); }
  void take_return(Outgoing& outgoing, Cycles cycle);
  void finish_part(CacheJob& job, Cycles cycle);
  void answer(CacheJob& job);

  bool walk(CacheJob& job);
  bool look_up(CacheJob& job, const Access& access, Count run_bytes);

  void count(CacheJob& job, const Access& access, Count run_bytes, bool is_miss);
  [[nodiscard]] bool can_evict(const CacheLine& way) const;
  void fetch(CacheLine& line, Mask sectors, Cycles cycle);
  void send_prefetches(Cycles cycle);
  Outgoing& send_out(bool is_write, Count local_address, Count bytes, Cycles cycle);
  Outgoing& outgoing_for(bool is_write, Count local_address);

  AddressShare share_;
  LineCutter lines_;

  CacheContents contents_;

  Pool<CacheJob> jobs_;
  CacheJob* current_ = nullptr;

  /// Indexed by MSHR number, which starts after `no_mshr_yet`.
  std::vector<Mshr> mshrs_;
  std::vector<std::uint32_t> free_mshrs_;
  /// Lines that wait for an MSHR.
  std::deque<CacheLine*> queued_prefetches_;
  Count buffered_lines_ = 0;
  Pool<Outgoing> outgoing_;
  std::deque<Outgoing*> outbox_;
  /// The current request's last fill and last write, which adjacent lines may still join.
  std::array<Outgoing*, 2> growing_{};
  Agenda<Outgoing*> returns_;
  Cycles last_return_ = 0;
};

}  // namespace xsim
