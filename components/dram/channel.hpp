#pragma once

#include "components/dram/command_log.hpp"
#include "components/dram/command_scheduler.hpp"
#include "components/dram/request_queues.hpp"

namespace xsim {

/// One channel and its controller. It is simulated lazily, from command to command, and only up to
/// the cycle that the caller asks for.
class Channel {
 public:
  class Listener {
   public:
    /// The last data of `owner`'s run crosses the bus at `cycle`, which may lie ahead.
    virtual void served(void* owner, Cycles cycle) = 0;

   protected:
    ~Listener() = default;
  };

  /// `counters` is indexed by `dram_counter`.
  Channel(const DramConfig& config, Listener& listener, std::span<Count> counters, CommandLog* log);

  /// Takes `run` at `cycle`, or as soon after as its queue has room, and returns when. Nothing
  /// else may arrive before that.
  Cycles accept(const Run& run, Cycles cycle);
  /// Simulates every cycle before `until`.
  void advance(Cycles until) {
    while (next_event() < until) step(until);
  }
  /// No run can start before this cycle. `never` while there is none to serve.
  Cycles next_work() { return queues_.empty() ? never : next_event(); }

  /// Brings the counters up to `until`.
  void settle(Cycles until);

 private:
  struct Bank {
    Count open_row = -1;
    Count bursts_since_open = 0;
    /// The queue positions of the reads, and of the writes, that hit the open row.
    std::array<Mask, 2> hits{};
    /// A bit for each command that the bank needs next.
    Mask wanted = 0;
    /// The queue positions of the next read and the next write to serve.
    std::array<int, 2> next{};
  };

  struct Rank {
    Mask open = 0;
    /// The cycle up to which the time with an open row has been counted.
    Cycles open_counted = 0;
  };

  /// The next command of a refresh: the closing of a bank, or the refresh itself.
  struct RefreshStep {
    Cycles cycle = never;
    Count bank = 0;
    bool closes = false;
  };

  Cycles next_event() {
    if (is_stale_) {
      // If a queue move comes before any command could, choosing a command now would be wasted.
      if (move_at_ < std::min(scheduler_.held_until(), refresh_at_)) return move_at_;
      find_next_command();
    }
    return std::min({command_at_, move_at_, refresh_at_});
  }
  void step(Cycles until);
  void move();
  void find_next_command();
  [[nodiscard]] Count oldest_bank() const;
  bool note_if_hit(Count index, std::size_t position);
  void update_wants(Count index);

  void issue();
  void open_row(Count index, Cycles cycle);
  void precharge_bank(Count index, Cycles cycle);
  void serve_run(DramCommand command, Count index, Cycles cycle);
  void close_row(Count bank, Cycles cycle);
  void count_open(Rank& rank, Cycles until);
  void begin_refresh(Cycles until);
  RefreshStep next_refresh_step();
  void refresh(Cycles cycle);
  void log(const char* command, Count bank, Cycles cycle, Count row = -1, Count column = -1);

  Cycles command_at_ = never;
  Cycles move_at_ = never;
  /// When the next refresh falls due; `never` while one is under way.
  Cycles refresh_at_ = never;
  bool is_stale_ = false;
  /// The banks of `refresh_rank_` that serve nothing until they are refreshed.
  Mask to_refresh_ = 0;
  const DramConfig* config_;
  CommandLog* log_;

  CommandScheduler scheduler_;
  RequestQueues queues_;
  std::vector<Bank> banks_;
  std::vector<Rank> ranks_;
  Listener* listener_;
  std::span<Count> counters_;
  Divisor banks_per_rank_;

  RefreshStep refresh_step_;
  Count refreshes_begun_ = 0;
  Count refresh_rank_ = 0;
  std::size_t log_channel_;
};

}  // namespace xsim
