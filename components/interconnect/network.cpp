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
  Count first = 0;
  if (dies_ > 1) {
    const Count die = router / (rows_ * columns_);
    const Count other = goal / (rows_ * columns_);
    if (other != die) goal = gateway(die, other);
    if (router == goal) return {&die_links_[die * dies_ + other], gateway(other, die)};
    first = die * rows_ * columns_;
  }
  // +1, -1 or 0. A torus goes the shorter way round, and forwards on a tie.
  const auto sign = [&](Count from, Count to, Count size) -> Count {
    if (from == to) return 0;
    return (wraps_ ? 2 * ((to - from + size) % size) <= size : to > from) ? 1 : -1;
  };
  const Count row = (router - first) / columns_;
  const Count column = router % columns_;
  const Count sideways = sign(column, goal % columns_, columns_);
  const Count down = sign(row, (goal - first) / columns_, rows_);
  const auto by = [&](Heading heading, Count next) {
    return Hop{&mesh_links_[is_response ? 1 : 0][router * headings + heading], first + next};
  };
  if (down == 0 || (sideways != 0 && !column_first))
    return by(sideways > 0 ? east : west,
              row * columns_ + (column + sideways + columns_) % columns_);
  return by(down > 0 ? south : north, (row + down + rows_) % rows_ * columns_ + column);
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
