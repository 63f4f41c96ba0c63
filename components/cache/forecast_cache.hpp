#pragma once

#include "components/cache/cache_front.hpp"
#include "components/cache/prefetcher.hpp"
#include "components/common/containers.hpp"

namespace xsim {

/// A cache without tags, whose requests carry the odds that real tags gave them. Its queues, banks,
/// MSHRs and write buffer are those of Cache.
class ForecastCache final : public CacheFront {
 public:
  ForecastCache(sc_core::sc_module_name name, const Placement& placement,
                const CacheConfig& config);

 private:
  struct Job {
    Arrival arrival;
    bool misses = false;
    /// How far the lookups have come.
    Count row = 0;
    Count offset = 0;
    /// Its own lookups, and each fill that it waits for.
    Count unfinished = 0;
    Cycles ready = 0;
  };

  struct Outgoing : Request {
    Cycles ready = 0;
    Count lines = 0;
    std::vector<Extent> parts;
    std::vector<Job*> waiting;
  };

  void on_response(Request& request, Time at) override;
  void step(Cycles cycle) override;

  void start(const Arrival& arrival, Cycles cycle);
  bool walk(Job& job);
  bool write_out(Count address, Cycles cycle);
  void fetch(Job& job, const Extent& part, Cycles cycle);
  Outgoing& send_out(bool is_write, const Extent& part, Cycles cycle);
  void finish_part(Job& job, Cycles cycle);

  AddressShare share_;
  Divisor line_, sector_;
  Prefetcher prefetcher_;
  Pool<Job> jobs_;
  Job* current_ = nullptr;

  /// Pairs are for fills and for writes.
  std::array<Count, 2> lines_out_{};
  std::array<Outgoing*, 2> growing_{};
  Pool<Outgoing> outgoing_;
  std::deque<Outgoing*> outbox_;
  Agenda<Outgoing*> returns_;
  /// With a prefetcher: the fills under way.
  std::vector<Outgoing*> fills_;

  /// Bytes that the odds have promised and that have not yet missed, for reads and for writes.
  std::array<double, 2> owed_misses_{};
  double owed_writes_ = 0;
};

}  // namespace xsim
