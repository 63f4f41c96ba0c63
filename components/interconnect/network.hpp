#pragma once

#include <vector>

#include "components/interconnect/interconnect_config.hpp"

namespace xsim {

/// The links of an interconnect and the routes over them. Requests and responses have separate
/// links, so neither can hold up the other.
class Network {
 public:
  struct Link {
    Divisor width;
    /// From a packet's start on this link to its start on the next.
    Cycles latency = 0;
    Cycles free_at = 0;
  };

  Network(const InterconnectConfig& config, const Clock& clock, Count senders, Count targets);

  /// The links that a packet crosses: its source's, those of the mesh, and its destination's.
  [[nodiscard]] Count hops(Count sender, Count target, bool is_response) {
    return nodes_ == 0 ? 2 : 2 + std::ssize(mesh_route(sender, target, is_response));
  }
  Link& link(Count sender, Count target, bool is_response, Count hop, Count hops) {
    const std::size_t direction = is_response ? 1 : 0;
    if (hop > 0 && hop + 1 < hops) return *mesh_route(sender, target, is_response)[hop - 1];
    return (hop == 0) != is_response ? sender_links_[direction][sender]
                                     : target_links_[direction][target];
  }

 private:
  using Route = std::vector<Link*>;

  const Route& mesh_route(Count sender, Count target, bool is_response);

  Count senders_;
  Count targets_;
  /// Routers with a sender or a target; 0 in a crossbar.
  Count nodes_ = 0;
  Count columns_ = 1;
  /// Each array is indexed by direction: requests, then responses.
  std::array<std::vector<Link>, 2> sender_links_;
  std::array<std::vector<Link>, 2> target_links_;
  std::array<std::vector<Link>, 2> mesh_links_;
  std::array<std::vector<Route>, 2> routes_;
};

}  // namespace xsim
