#pragma once

#include <algorithm>
#include <utility>

#include "components/common/containers.hpp"

namespace xsim {

/// A calendar queue: an Agenda with constant time per item, for items that mostly fall due soon. A
/// "day" is one cycle. Ties go by `rank`, lowest first, and then by arrival.
template <class Item>
class Calendar {
 public:
  explicit Calendar(Count ranks) : today_(ranks), days_(days_ahead) {}

  /// `due` is no earlier than the last item taken.
  void add(Cycles due, Item* item, Count rank) {
    const Index node = new_node(item, rank);
    if (due <= date_) {
      append(today_, rank, node);
    } else if (due - date_ < days_ahead) {
      append(days_, due % days_ahead, node);
      next_date_ = std::min(next_date_, due);
    } else {
      far_.add(due, node);
      next_date_ = std::min(next_date_, due);
    }
  }

  [[nodiscard]] Cycles next_due() const { return today_.filled > 0 ? date_ : next_date_; }

  Item* pop() {
    if (today_.filled == 0) turn_page();
    const Count rank = today_.first_from(0);
    const Index node = today_.lists[rank].head;
    today_.lists[rank].head = nodes_[node].next;
    if (nodes_[node].next == none) today_.clear(rank);
    free_.push_back(node);
    return nodes_[node].item;
  }

 private:
  using Index = std::int32_t;
  static constexpr Index none = -1;
  static constexpr Count days_ahead = 2048;

  struct Node {
    Item* item;
    Index next;
    Index rank;
  };

  struct List {
    Index head = none;
    Index tail = none;
  };

  /// Lists of nodes, with a bit for each that holds some.
  struct Buckets {
    explicit Buckets(Count size) : lists(size), marks(ceil_div(size, 64)) {}

    void clear(std::size_t index) {
      lists[index].head = none;
      marks[index / 64] &= ~bit(static_cast<Count>(index % 64));
      --filled;
    }
    /// The first non-empty list from `index`, wrapping around. One must exist.
    [[nodiscard]] Count first_from(std::size_t index) const {
      std::size_t word = index / 64;
      Mask rest = marks[word] & ~Mask{0} << index % 64;
      while (rest == 0) {
        word = word + 1 == marks.size() ? 0 : word + 1;
        rest = marks[word];
      }
      return static_cast<Count>(word) * 64 + std::countr_zero(rest);
    }

    std::vector<List> lists;
    std::vector<Mask> marks;
    Count filled = 0;
  };

  Index new_node(Item* item, Count rank) {
    if (free_.empty()) {
      free_.push_back(static_cast<Index>(nodes_.size()));
      nodes_.emplace_back();
    }
    const Index node = free_.back();
    free_.pop_back();
    nodes_[node] = {item, none, static_cast<Index>(rank)};
    return node;
  }

  void append(Buckets& buckets, std::size_t index, Index node) {
    List& list = buckets.lists[index];
    const bool is_first = list.head == none;
    (is_first ? list.head : nodes_[list.tail].next) = node;
    list.tail = node;
    buckets.marks[index / 64] |= bit(static_cast<Count>(index % 64));
    buckets.filled += is_first ? 1 : 0;
  }

  void turn_page() {
    date_ = next_date_;
    // Far items move in first, which keeps each day's list in the order of arrival.
    while (far_.next_due() - date_ < days_ahead) {
      const Cycles due = far_.next_due();
      append(days_, due % days_ahead, far_.pop());
    }
    const Count day = date_ % days_ahead;
    for (Index node = days_.lists[day].head; node != none;) {
      // Prefetching overlaps the host's cache misses for the day's items.
      host_prefetch(*nodes_[node].item);
      const Index next = std::exchange(nodes_[node].next, none);
      append(today_, nodes_[node].rank, node);
      node = next;
    }
    days_.clear(day);
    next_date_ = days_.filled == 0
                     ? far_.next_due()
                     : date_ + (days_.first_from(day) - day + days_ahead) % days_ahead;
  }

  std::vector<Node> nodes_;
  std::vector<Index> free_;
  /// The items of `date_` by rank, those of the days after it by day, and the rest.
  Buckets today_;
  Buckets days_;
  Agenda<Index> far_;
  Cycles date_ = 0;
  Cycles next_date_ = never;
};

}  // namespace xsim
