#pragma once

#include <map>
#include <queue>
#include <span>

#include "sim/machine/component/network_shape.hpp"

namespace xsim {

/// Pairs a send with a receive: the nth of each, in the same block of the same launch.
struct MessageTag {
  Count launch = 0;
  Count block = 0;
  Count number = 0;

  auto operator<=>(const MessageTag&) const = default;
};

/// Where a message goes, in the terms of RankLayout.
struct Destination {
  Count chips = 0;
  Count nodes = 0;
  Count peer = 1;
  SwitchWork work = SwitchWork::none;

  auto operator<=>(const Destination&) const = default;
};

struct Message {
  MessageTag tag;
  Destination to;
  Count core = 0;
  Count bytes = 0;
  /// From its last byte until the receiver sees that it is there.
  Cycles delay = 0;
};

/// The wires and switches between chips. A wire serves messages in the order of their first bytes.
/// Those with one tag, which alike ranks sent in one cycle, take turns by the packet.
///
/// With one rank attached, that one stands for all. The wires of a kind are then one, which carries
/// each message once for each rank that shares it.
class Fabric {
 public:
  class Rank {
   public:
    virtual void left(const MessageTag& tag, Cycles cycle) = 0;
    /// One of the `parts` that make up a receive.
    virtual void arrived(const MessageTag& tag, Count parts, Cycles cycle) = 0;

   protected:
    ~Rank() = default;
  };

  Fabric(LinkConfig config, const Clock& clock) : config_(std::move(config)), clock_(clock) {}
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;

  /// Returns the rank's number.
  Count attach(Rank& rank);
  /// Returns the bytes that it takes on chips' outgoing ports. Throws ValueError.
  Count send(Count from, const Message& message, Cycles cycle);
  /// Moves the messages that reached a wire before `cycle`. By then all its sends are known.
  void advance(Cycles cycle);
  [[nodiscard]] Cycles next_due() const;

 private:
  struct Path {
    std::vector<Hop> hops;
    /// The ranks that get it: one, or all of a node.
    Count first_receiver = 0;
    Count receivers = 1;
    /// The hop that takes it off the sender.
    std::size_t exit = 0;
  };
  /// A message at the start of a hop. Its times are in cycles, with their fractions.
  struct Flight {
    double head = 0;
    double tail = 0;
    Message message;
    std::size_t hop = 0;
    const Path* path = nullptr;
    Count from = 0;
    Count to = 0;

    [[nodiscard]] auto order() const { return std::tie(head, message.tag, hop); }
    bool operator>(const Flight& other) const { return order() > other.order(); }
  };
  using Wire = std::tuple<Hop::Kind, Count, Count>;

  [[nodiscard]] bool is_folded() const { return ranks_.size() == 1; }
  const Path& path_of(Count from, const Destination& to);
  [[nodiscard]] Wire wire_of(const Flight& flight) const;
  [[nodiscard]] Count load_of(std::span<const Flight> together) const;
  void cross(std::span<const Flight> together);
  void pass_on(Flight flight, double start, double end);

  LinkConfig config_;
  Clock clock_;
  std::vector<Rank*> ranks_;
  std::map<std::pair<Count, Destination>, Path> paths_;
  std::map<Wire, double> free_at_;
  std::priority_queue<Flight, std::vector<Flight>, std::greater<>> flights_;
  std::vector<Flight> batch_;
};

}  // namespace xsim
