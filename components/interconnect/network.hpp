#pragma once

#include <span>
#include <vector>

#include "components/interconnect/interconnect_config.hpp"

namespace xsim {

/// The links of an interconnect and the ways over them. Requests and responses have separate
/// links, so neither can hold up the other. A crossbar is a single router.
/// Each die has routers of its own, and one link to each other die for both kinds of packet.
class Network {
 public:
  struct Link {
    Divisor width;
    /// From a packet's start on this link to its start on the next.
    Cycles latency = 0;
    Cycles free_at = 0;
    Cycles busy = 0;
    bool leaves_die = false;
  };

  /// A link, and the router that it leads to.
  struct Hop {
    Link* link;
    Count router;
  };
  /// In place of a router: a sender or a target.
  static constexpr Count outside = -1;

  /// `levels` has the number of targets of each level behind.
  Network(const InterconnectConfig& config, const Clock& clock, Count senders,
          std::span<const Count> levels);

  Link& sender_link(Count sender, bool is_response) {
    return sender_links_[is_response ? 1 : 0][sender];
  }
  Link& target_link(Count target, bool is_response) {
    return target_links_[is_response ? 1 : 0][target];
  }

  /// The next hop of a packet that is at `router`. It goes along its row and then along a column,
  /// or the other way round.
  Hop next_hop(Count router, Count sender, Count target, bool is_response, bool column_first) {
    if (router == outside) {
      return is_response ? Hop{&target_link(target, true), target_routers_[target]}
                         : Hop{&sender_link(sender, false), sender_routers_[sender]};
    }
    const Count goal = is_response ? sender_routers_[sender] : target_routers_[target];
    if (router != goal) return towards(router, goal, is_response, column_first);
    return {is_response ? &sender_link(sender, true) : &target_link(target, false), outside};
  }
  [[nodiscard]] Count row_of_sender(Count sender) const {
    return sender_routers_[sender] / columns_;
  }
  /// The cycles for which the busiest link between two routers or dies was taken since the last
  /// call.
  Cycles take_busiest();

 private:
  struct Position {
    Count die;
    Count row;
    Count column;
  };

  Hop towards(Count router, Count goal, bool is_response, bool column_first);

  /// The router of a die at which the link to `other` begins.
  [[nodiscard]] Count gateway(Count die, Count other) const {
    return die * rows_ * columns_ + other * routers_ / dies_;
  }

  bool wraps_;
  Count dies_;
  /// On each die: the routers that have senders or targets, and the whole grid.
  Count routers_ = 1;
  Count columns_ = 1;
  Count rows_ = 1;
  /// By router, which spares each hop its divisions.
  std::vector<Position> positions_;
  std::vector<Count> sender_routers_;
  std::vector<Count> target_routers_;
  /// Each array is indexed by direction: requests, then responses.
  std::array<std::vector<Link>, 2> sender_links_;
  std::array<std::vector<Link>, 2> target_links_;
  std::array<std::vector<Link>, 2> mesh_links_;
  /// By the die that they leave, and the one that they reach.
  std::vector<Link> die_links_;
};

}  // namespace xsim
