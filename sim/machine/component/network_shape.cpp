#include "sim/machine/component/network_shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"

namespace xsim {
namespace {

/// More than any peer of a trace.
constexpr Count unknown_chips = Count{1} << 21;

/// Takes from `rest` its largest divisor that fits `room`, so that all parts are equally full.
Count take_even_part(Count& rest, Count room) {
  Count part = room == 0 ? rest : std::min(rest, room);
  while (rest % part != 0) --part;
  rest /= part;
  return part;
}

}  // namespace

RankLayout::RankLayout(const LinkConfig& link, Count chips, Count nodes) : link_(&link) {
  const bool is_torus = link.topology == LinkTopology::torus;
  if (chips == 0) {
    extents_ = is_torus ? link.shape : std::vector<Count>{unknown_chips, 1};
    extents_.insert(extents_.end(), {1, 1});
    return;
  }
  if (nodes > 0 && chips % nodes != 0)
    throw ValueError(fmt::format("nodes, {}, must divide the {} chips", nodes, chips));
  Count rest = chips / std::max<Count>(1, nodes);
  if (is_torus) {
    for (const Count extent : link.shape) extents_.push_back(take_even_part(rest, extent));
  } else {
    Count in_node = take_even_part(rest, link.node_size);
    extents_.push_back(
        take_even_part(in_node, link.topology == LinkTopology::switched ? link.switch_size : 0));
    extents_.push_back(in_node);
  }
  if (nodes > 0 && rest > 1)
    throw ValueError(fmt::format("a node cannot hold {} chips; see the link's {}", chips / nodes,
                                 is_torus ? "shape" : "node_size"));
  rest = std::max(rest, nodes);
  if (rest > 1 && link.adapter_bandwidth == 0)
    throw ValueError(fmt::format(
        "{} chips take {} nodes{}, and no network joins them; give the link an adapter_bandwidth",
        chips, rest,
        is_torus && nodes == 0 ? fmt::format(", since they form no box inside the {} torus",
                                             fmt::join(link.shape, "x"))
                               : ""));
  extents_.push_back(take_even_part(rest, link.leaf_size));
  extents_.push_back(rest);
}

Count RankLayout::stride(std::size_t dimension) const {
  Count ranks = 1;
  for (std::size_t inner = 0; inner < dimension; ++inner) ranks *= extents_[inner];
  return ranks;
}

bool RankLayout::has_one_switch() const {
  return link_->topology == LinkTopology::switched && extents_.front() == chips();
}

bool RankLayout::can_reduce() const {
  return link_->topology == LinkTopology::switched && link_->reduction_bandwidth > 0 &&
         extents_.front() > 1 && extents_.front() == node_chips() && chips() < unknown_chips;
}

Count RankLayout::rank_ahead(Count rank, Count peer) const {
  Count ahead = 0;
  for (std::size_t i = 0; i < extents_.size(); ++i)
    ahead += (coordinate(rank, i) + coordinate(peer, i)) % extents_[i] * stride(i);
  return ahead;
}

Hop RankLayout::outgoing_port(Count rank, Count port) const {
  const Count ports = link_->topology == LinkTopology::torus ? 2 * std::ssize(link_->shape) : 1;
  return {Hop::Kind::port_out, port, rank, 1, link_->bandwidth / real(ports), link_->latency};
}

/// Dimension by dimension. A torus takes the shorter way round. Where both ways are as long, the
/// parity of the offset in the next dimension decides, so that both carry as much.
void RankLayout::add_neighbours(Count from, Count peer, std::vector<Hop>& hops) const {
  for (std::size_t i = 0; i < inner_dimensions(); ++i) {
    const Count ahead = coordinate(peer, i);
    const Count behind = extents_[i] - ahead;
    const bool prefers_back = coordinate(peer, (i + 1) % inner_dimensions()) % 2 == 1;
    const bool goes_back = link_->topology == LinkTopology::torus &&
                           (behind < ahead || (behind == ahead && prefers_back));
    for (Count left = goes_back ? behind : ahead; left > 0; --left) {
      hops.push_back(outgoing_port(from, 2 * static_cast<Count>(i) + (goes_back ? 1 : 0)));
      hops.back().is_stored = true;
      from = rank_ahead(from, (goes_back ? extents_[i] - 1 : 1) * stride(i));
    }
  }
}

/// A node's ranks pool its adapters, and each can keep one busy.
void RankLayout::add_network(Count from, Count to, std::vector<Hop>& hops) const {
  using enum Hop::Kind;
  const Count node = node_chips();
  const Count leaf = stride(inner_dimensions() + 1);
  const double pooled = real(std::min(node, link_->adapters)) * link_->adapter_bandwidth;
  hops.push_back({adapter_out, 0, from / node, node, pooled, link_->network_latency});
  if (from / leaf != to / leaf) {
    const double spine = real(link_->leaf_size * link_->adapters) * link_->adapter_bandwidth /
                         link_->oversubscription;
    hops.push_back({spine_out, 0, from / leaf, leaf, spine, link_->uplink_latency});
    hops.push_back({spine_in, 0, to / leaf, leaf, spine});
  }
  hops.push_back({adapter_in, 0, to / node, node, pooled});
}

std::vector<Hop> RankLayout::route(Count from, Count peer, SwitchWork work) const {
  using enum Hop::Kind;
  if (peer >= chips())
    throw ValueError(fmt::format("peer {} lies outside the group of {} chips", peer, chips()));
  if (work != SwitchWork::none && !can_reduce())
    throw ValueError("switch= needs chips=, and one switch a node with a reduction_bandwidth");
  std::vector<Hop> hops;
  if (link_->core_bandwidth > 0) hops.push_back({core, 0, from, 1, link_->core_bandwidth});
  const bool is_switched = link_->topology == LinkTopology::switched;
  const bool stays_in_node = peer < node_chips() || work != SwitchWork::none;
  if (!is_switched && stays_in_node) {
    add_neighbours(from, peer, hops);
    return hops;
  }
  const Count to = rank_ahead(from, peer);
  hops.push_back(outgoing_port(from, 0));
  if (work != SwitchWork::none) {
    hops.push_back({reducer, 0, from, 1, link_->reduction_bandwidth});
  } else if (!stays_in_node) {
    add_network(from, to, hops);
  } else if (const Count ports = extents_.front(); peer >= ports) {
    const double uplink = link_->uplink_bandwidth > 0 ? link_->uplink_bandwidth : link_->bandwidth;
    hops.push_back({uplink_out, 0, from / ports, ports, uplink, link_->uplink_latency});
    hops.push_back({uplink_in, 0, to / ports, ports, uplink});
  }
  if (is_switched) hops.push_back({port_in, 0, to, 1, link_->bandwidth});
  return hops;
}

}  // namespace xsim
