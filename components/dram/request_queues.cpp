#include "components/dram/request_queues.hpp"

#include <algorithm>

namespace xsim {
namespace {

/// Joined requests take no place in a queue, so they need a bound of their own.
constexpr Count max_joined = 4096;

bool same_burst(const Run& a, const Run& b) {
  return a.column == b.column && a.row == b.row && a.bursts == 1 && b.bursts == 1;
}

}  // namespace

RequestQueues::RequestQueues(const DramConfig& config)
    : capacity_{config.read_queue, config.write_buffer},
      bank_capacity_(config.bank_queue),
      drain_threshold_(config.write_drain_threshold),
      write_timeout_(config.write_timeout.cycles),
      banks_(config.ranks * config.banks_per_rank()) {}

QueuedRun* RequestQueues::find_pending(const Run& run, bool is_write) const {
  const Bank& bank = banks_[run.bank];
  for (QueuedRun* other : bank.admitted) {
    if (other->is_write == is_write && same_burst(*other, run)) return other;
  }
  for (QueuedRun* other = bank.waiting[is_write ? 1 : 0].head; other != nullptr;
       other = other->next_waiting) {
    if (same_burst(*other, run)) return other;
  }
  return nullptr;
}

RequestQueues::Outcome RequestQueues::add(const Run& run, Cycles cycle) {
  if (run.bursts == 1 && pending_.empty()) pending_.resize(std::size_t{1} << filter_bits);
  const bool may_match = run.bursts == 1 && pending_at(run) > 0;
  QueuedRun* const write = may_match ? find_pending(run, true) : nullptr;
  QueuedRun* const read = may_match ? find_pending(run, false) : nullptr;
  if (write != nullptr && !run.is_write) return Outcome::answered_from_write;

  QueuedRun& queued = runs_.take();
  queued = {run, cycle, arrivals_++, run.is_write && read != nullptr};
  QueuedRun* const host = run.is_write ? write : read;
  if (host != nullptr &&
      runs_.in_use() - waiting_count_[0] - waiting_count_[1] - admitted_ <= max_joined) {
    queued.next_joined = std::exchange(host->next_joined, &queued);
    return Outcome::joined;
  }
  const std::size_t kind = run.is_write ? 1 : 0;
  Bank& bank = banks_[run.bank];
  Fifo& fifo = bank.waiting[kind];
  if (fifo.head == nullptr && std::ssize(bank.admitted) < bank_capacity_)
    movable_[kind].insert(run.bank);
  (fifo.head == nullptr ? fifo.head : fifo.tail->next_waiting) = &queued;
  fifo.tail = &queued;
  ++waiting_count_[kind];
  if (run.bursts == 1) ++pending_at(run);
  if (run.is_write) write_deadline_ = std::min(write_deadline_, cycle + write_timeout_);
  return Outcome::queued;
}

Count RequestQueues::move_one(Cycles cycle) {
  if (drain_left_ == 0 && (must_drain() || cycle >= write_deadline_)) {
    drain_left_ = waiting_count_[1];
    write_deadline_ = never;
  }
  bool is_write = drain_left_ > 0;
  const QueuedRun* oldest = nullptr;
  for (const Count bank : movable_[is_write ? 1 : 0].members()) {
    const QueuedRun* head = banks_[bank].waiting[is_write ? 1 : 0].head;
    if (oldest == nullptr || head->age < oldest->age) oldest = head;
  }
  if (oldest == nullptr) return -1;
  const Count bank = oldest->bank;
  // The read that a write must follow goes first, with the bank's reads ahead of it.
  if (oldest->follows_read) {
    for (const QueuedRun* read = banks_[bank].waiting[0].head; read != nullptr;
         read = read->next_waiting) {
      if (same_burst(*read, *oldest)) is_write = false;
    }
  }
  if (is_write) --drain_left_;
  admit(bank, is_write);
  if (waiting_count_[1] == 0) write_deadline_ = never;
  return bank;
}

void RequestQueues::admit(Count index, bool is_write) {
  const std::size_t kind = is_write ? 1 : 0;
  Bank& bank = banks_[index];
  QueuedRun* run = bank.waiting[kind].head;
  bank.waiting[kind].head = run->next_waiting;
  run->age = admissions_++;
  bank.admitted.push_back(run);
  --waiting_count_[kind];
  ++admitted_;
  const bool is_full = std::ssize(bank.admitted) == bank_capacity_;
  if (is_full || run->next_waiting == nullptr) movable_[kind].erase(index);
  if (is_full && bank.waiting[1 - kind].head != nullptr) movable_[1 - kind].erase(index);
}

QueuedRun& RequestQueues::detach(Count index, std::size_t position) {
  Bank& bank = banks_[index];
  QueuedRun& run = *bank.admitted[position];
  if (std::ssize(bank.admitted) == bank_capacity_) {
    for (const std::size_t kind : {0, 1}) {
      if (bank.waiting[kind].head != nullptr) movable_[kind].insert(index);
    }
  }
  bank.admitted.erase(bank.admitted.begin() + static_cast<std::ptrdiff_t>(position));
  --admitted_;
  if (run.bursts == 1) --pending_at(run);
  return run;
}

bool RequestQueues::must_wait_for_read(Count bank, std::size_t position) const {
  const std::span<QueuedRun* const> queue = of_bank(bank);
  return queue[position]->follows_read &&
         std::ranges::any_of(queue.first(position), [&](const QueuedRun* earlier) {
           return !earlier->is_write && same_burst(*earlier, *queue[position]);
         });
}

}  // namespace xsim
