#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "components/common/containers.hpp"
#include "components/dram/dram_config.hpp"

namespace xsim {

/// Adjacent bursts of one row: an entry of a channel's queues.
struct Run {
  Count bank = 0;
  Count row = 0;
  Count column = 0;
  Count bursts = 1;
  bool is_write = false;
  /// An opaque pointer that is handed back when the run is served.
  void* owner = nullptr;
  /// If not 0, this many banks obey its commands in step, and their data stays beside them.
  std::int32_t banks_in_step = 0;
};

struct QueuedRun : Run {
  Cycles arrived = 0;
  /// The order in which runs came to the queue that holds them.
  Count age = 0;
  /// A write that must not pass a pending read of its address.
  bool follows_read = false;
  QueuedRun* next_waiting = nullptr;
  /// Later requests for the same burst, which this one serves too.
  QueuedRun* next_joined = nullptr;
};

/// A channel's read queue and write buffer, and the queue of each bank that they feed.
class RequestQueues {
 public:
  enum class Outcome { queued, joined, answered_from_write };

  explicit RequestQueues(const DramConfig& config);

  [[nodiscard]] bool has_room(bool is_write) const {
    return waiting_count_[is_write ? 1 : 0] < capacity_[is_write ? 1 : 0];
  }
  [[nodiscard]] bool empty() const {
    return waiting_count_[0] + waiting_count_[1] + admitted_ == 0;
  }
  [[nodiscard]] std::span<QueuedRun* const> of_bank(Count bank) const {
    return banks_[bank].admitted;
  }
  [[nodiscard]] bool must_wait_for_read(Count bank, std::size_t position) const;

  Outcome add(const Run& run, Cycles cycle);
  /// At the end of a cycle one run may move to its bank's queue. Returns that bank, or -1.
  Count move_one(Cycles cycle);
  /// The first cycle from `cycle` at which a move may be possible if nothing else changes.
  [[nodiscard]] Cycles next_move(Cycles cycle) const {
    if (drain_left_ > 0) return movable_[1].any() ? cycle : never;
    if (movable_[0].any() || must_drain()) return cycle;
    return waiting_count_[1] > 0 ? std::max(cycle, write_deadline_) : never;
  }

  /// Removes a run from its bank's queue, and calls `served` with each owner.
  template <class Served>
  void remove(Count bank, std::size_t position, Served&& served) {
    for (QueuedRun* run = &detach(bank, position); run != nullptr; run = run->next_joined) {
      served(run->owner);
      runs_.give_back(*run);
    }
  }

 private:
  struct Fifo {
    QueuedRun* head = nullptr;
    QueuedRun* tail = nullptr;
  };

  struct Bank {
    /// Waiting reads, and waiting writes.
    std::array<Fifo, 2> waiting;
    std::vector<QueuedRun*> admitted;
  };

  /// An unordered set of banks, which nearly always has at most one member.
  class BankSet {
   public:
    [[nodiscard]] bool any() const { return !members_.empty(); }
    [[nodiscard]] const std::vector<Count>& members() const { return members_; }
    void insert(Count bank) { members_.push_back(bank); }
    void erase(Count bank) {
      *std::ranges::find(members_, bank) = members_.back();
      members_.pop_back();
    }

   private:
    std::vector<Count> members_;
  };

  [[nodiscard]] bool must_drain() const {
    const Count writes = waiting_count_[1];
    const Count threshold = waiting_count_[0] > 0 ? drain_threshold_ : 0;
    return writes == capacity_[1] || (admitted_ == 0 && writes > threshold);
  }
  std::uint16_t& pending_at(const Run& run) {
    // A row's bursts get adjacent counters, for locality in the host's cache.
    const std::uint64_t row = scramble((run.row << 10) + run.bank) >> (64 - filter_bits);
    return pending_[(row + run.column) % (std::size_t{1} << filter_bits)];
  }
  [[nodiscard]] QueuedRun* find_pending(const Run& run, bool is_write) const;
  void admit(Count index, bool is_write);
  QueuedRun& detach(Count index, std::size_t position);

  static constexpr int filter_bits = 12;

  std::array<Count, 2> capacity_;
  Count bank_capacity_;
  Count drain_threshold_;
  Cycles write_timeout_;

  Pool<QueuedRun> runs_;
  std::vector<Bank> banks_;
  /// Banks that have room and a waiting read, or a waiting write.
  std::array<BankSet, 2> movable_;
  std::array<Count, 2> waiting_count_{};
  Count admitted_ = 0;
  Count drain_left_ = 0;
  Cycles write_deadline_ = never;
  Count arrivals_ = 0;
  Count admissions_ = 0;
  /// Counts the pending single bursts by a hash of their address, to spare most searches.
  std::vector<std::uint16_t> pending_;
};

}  // namespace xsim
