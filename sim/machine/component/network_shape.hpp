#pragma once

#include <vector>

#include "sim/base/clock.hpp"

// The wires between chips, and the routes over them. The mapper and the link share these.
namespace xsim {

enum class LinkTopology { switched, ring, torus };

/// Sizes and bandwidths that are 0 are absent or unlimited.
struct LinkConfig {
  double bandwidth = 0;
  Delay latency;
  LinkTopology topology = LinkTopology::switched;
  Count packet_payload = 0;
  Count packet_header = 0;
  double core_bandwidth = 0;
  std::vector<Count> shape;
  Count node_size = 0;
  Count switch_size = 0;
  double uplink_bandwidth = 0;
  Delay uplink_latency;
  double reduction_bandwidth = 0;
  Count adapters = 0;
  double adapter_bandwidth = 0;
  Delay network_latency;
  Count leaf_size = 0;
  double oversubscription = 1;
};

/// What the switch does with a message that is for all ranks of a node.
enum class SwitchWork { none, reduce, multicast };

/// A wire that a message crosses.
struct Hop {
  enum class Kind {
    core,
    port_out,
    port_in,
    reducer,
    uplink_out,
    uplink_in,
    adapter_out,
    adapter_in,
    spine_out,
    spine_in
  };

  Kind kind = Kind::port_out;
  /// Which of a torus's ports it is.
  Count port = 0;
  /// The chip, switch or node that has it, and how many ranks use that one.
  Count owner = 0;
  Count sharers = 1;
  double bytes_per_second = 0;
  /// To the next hop, or to the receiver.
  Delay latency{};
  /// It ends in a chip, which passes on only whole messages. A switch passes on each packet.
  bool is_stored = false;
};

/// Where a group's ranks lie. A rank has a coordinate along each dimension, and the first varies
/// fastest. A peer is an offset with such coordinates, each of which wraps around by itself. So
/// the network looks the same from every rank.
class RankLayout {
 public:
  /// `nodes` is 0 for as few as hold the chips. `chips` is 0 for a group of unknown size in one
  /// node. Throws ValueError if the network cannot hold the group.
  RankLayout(const LinkConfig& link, Count chips, Count nodes = 0);

  /// Those inside a node, then the nodes under a leaf switch, and the leaf switches.
  [[nodiscard]] const std::vector<Count>& extents() const { return extents_; }
  [[nodiscard]] std::size_t inner_dimensions() const { return extents_.size() - 2; }
  /// The ranks between neighbours along a dimension.
  [[nodiscard]] Count stride(std::size_t dimension) const;
  [[nodiscard]] Count chips() const { return stride(extents_.size()); }
  [[nodiscard]] Count node_chips() const { return stride(inner_dimensions()); }
  [[nodiscard]] Count nodes() const { return chips() / node_chips(); }
  /// Whether each rank reaches each other through one switch.
  [[nodiscard]] bool has_one_switch() const;
  /// Whether a node's ranks share a switch that can add and copy.
  [[nodiscard]] bool can_reduce() const;

  [[nodiscard]] Count rank_ahead(Count rank, Count peer) const;
  /// From a core of rank `from` to the rank `peer` ahead. Throws ValueError.
  [[nodiscard]] std::vector<Hop> route(Count from, Count peer,
                                       SwitchWork work = SwitchWork::none) const;

 private:
  [[nodiscard]] Count coordinate(Count rank, std::size_t dimension) const {
    return rank / stride(dimension) % extents_[dimension];
  }
  [[nodiscard]] Hop outgoing_port(Count rank, Count port) const;
  void add_neighbours(Count from, Count peer, std::vector<Hop>& hops) const;
  void add_network(Count from, Count to, std::vector<Hop>& hops) const;

  const LinkConfig* link_;
  std::vector<Count> extents_;
};

/// A message's bytes with the headers of its packets.
inline Count bytes_on_wire(const LinkConfig& link, Count bytes) {
  return bytes + ceil_div(bytes, link.packet_payload) * link.packet_header;
}

}  // namespace xsim
