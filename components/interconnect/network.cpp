#include "components/interconnect/network.hpp"

#include <algorithm>

namespace xsim {
namespace {

enum Heading { east, west, south, north, headings };

}  // namespace

Network::Network(const InterconnectConfig& config, const Clock& clock, Count senders,
                 std::span<const Count> levels)
    : wraps_(config.topology == Topology::torus), dies_(config.dies) {
  const bool is_crossbar = config.topology == Topology::crossbar;
  routers_ = is_crossbar ? 1 : ceil_div(std::max(senders, std::ranges::max(levels)), dies_);
  columns_ = is_crossbar ? 1 : config.columns_for(routers_);
  rows_ = ceil_div(routers_, columns_);
  for (Count router = 0; router < dies_ * rows_ * columns_; ++router)
    positions_.push_back({router / columns_ / rows_, router / columns_ % rows_, router % columns_});
  // The senders, and the targets of each level, are spread evenly over the dies and their routers.
  const auto router_of = [&](Count index, Count count) {
    const auto [die, router] = std::div(index * routers_ * dies_ / count, routers_);
    return die * rows_ * columns_ + router;
  };
  for (Count sender = 0; sender < senders; ++sender)
    sender_routers_.push_back(router_of(sender, senders));
  for (const Count targets : levels) {
    for (Count target = 0; target < targets; ++target) {
      target_routers_.push_back(router_of(target, targets));
      for (std::vector<Link>& links : target_links_)
        links.push_back({Divisor(config.target_width(senders, targets))});
    }
  }
  for (const std::size_t direction : {0, 1}) {
    sender_links_.at(direction).assign(senders, {Divisor(config.link_width)});
    mesh_links_.at(direction).assign(
        dies_ * rows_ * columns_ * headings,
        {Divisor(config.link_width), clock.cycles(config.hop_latency)});
  }
  die_links_.assign(dies_ * dies_, {.width = Divisor(config.die_link_width),
                                    .latency = clock.cycles(config.die_latency),
                                    .leaves_die = true});
}

Network::Hop Network::towards(Count router, Count goal, bool is_response, bool column_first) {
  const Position& from = positions_[router];
  if (const Count other = positions_[goal].die; other != from.die) {
    goal = gateway(from.die, other);
    if (router == goal) return {&die_links_[from.die * dies_ + other], gateway(other, from.die)};
  }
  const Position& to = positions_[goal];
  const bool goes_sideways = from.row == to.row || (from.column != to.column && !column_first);
  const Count size = goes_sideways ? columns_ : rows_;
  const Count at = goes_sideways ? from.column : from.row;
  const Count ahead = (goes_sideways ? to.column : to.row) - at;
  // A torus goes the shorter way round, and forwards on a tie.
  const bool forwards = wraps_ ? 2 * (ahead < 0 ? ahead + size : ahead) <= size : ahead > 0;
  const Count next = forwards ? (at + 1 < size ? at + 1 : 0) : (at > 0 ? at : size) - 1;
  const Heading heading = goes_sideways ? (forwards ? east : west) : (forwards ? south : north);
  return {&mesh_links_[is_response ? 1 : 0][router * headings + heading],
          router + (next - at) * (goes_sideways ? 1 : columns_)};
}

Cycles Network::take_busiest() {
  Cycles busiest = 0;
  for (std::vector<Link>& links : mesh_links_) {
    for (Link& link : links) busiest = std::max(busiest, std::exchange(link.busy, 0));
  }
  for (Link& link : die_links_) busiest = std::max(busiest, std::exchange(link.busy, 0));
  return busiest;
}

}  // namespace xsim
