#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <queue>
#include <span>
#include <vector>

#include "sim/base/clock.hpp"

namespace xsim {

/// Objects with stable addresses, reused so that a steady simulation allocates nothing.
template <class Item>
class Pool {
 public:
  /// The item keeps whatever its last user left in it.
  Item& take() {
    if (free_.empty()) return items_.emplace_back();
    Item* item = free_.back();
    free_.pop_back();
    return *item;
  }
  void give_back(Item& item) { free_.push_back(&item); }
  [[nodiscard]] Count in_use() const { return std::ssize(items_) - std::ssize(free_); }

 private:
  std::deque<Item> items_;
  std::vector<Item*> free_;
};

/// Items that fall due at a cycle. Ties go by `priority`, lowest first, and then by arrival.
template <class Item>
class Agenda {
 public:
  void add(Cycles due, Item item, Count priority = 0) {
    heap_.push({due, priority, added_++, item});
  }
  [[nodiscard]] Cycles next_due() const { return heap_.empty() ? never : heap_.top().due; }
  [[nodiscard]] Count size() const { return std::ssize(heap_); }
  Item pop() {
    Item item = heap_.top().item;
    heap_.pop();
    return item;
  }

 private:
  struct Entry {
    Cycles due;
    Count priority;
    Count arrival;
    Item item;

    bool operator>(const Entry& other) const {
      if (due != other.due) return due > other.due;
      return priority != other.priority ? priority > other.priority : arrival > other.arrival;
    }
  };

  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
  Count added_ = 0;
};

/// Asks the host for an object's memory ahead of its use.
template <class Item>
void host_prefetch(const Item& item) {
  constexpr std::size_t host_line = 64;
  const auto bytes = std::as_bytes(std::span(&item, 1));
  for (std::size_t offset = 0; offset < sizeof(Item); offset += host_line)
    __builtin_prefetch(&bytes[offset]);
}

using Mask = std::uint64_t;

constexpr Mask bit(Count index) { return Mask{1} << index; }
/// Bits `from` to `to`, both included.
constexpr Mask bits(Count from, Count to) { return (~Mask{0} >> (63 - (to - from))) << from; }

template <class Visit>
void for_each_bit(Mask mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

}  // namespace xsim
