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

  using Route = std::vector<Link*>;

  Network(const InterconnectConfig& config, const Clock& clock, Count senders, Count targets);

  const Route& route(Count sender, Count target, bool is_response);

 private:
  void add_mesh_hops(Route& route, Count from, Count to, bool is_response);

  Count senders_;
  Count targets_;
  /// Routers with a sender or a target; 0 in a crossbar.
  Count nodes_ = 0;
  Count columns_ = 1;
  /// Each by direction: requests, then responses.
  std::array<std::vector<Link>, 2> sender_links_;
  std::array<std::vector<Link>, 2> target_links_;
  std::array<std::vector<Link>, 2> mesh_links_;
  std::array<std::vector<Route>, 2> routes_;
};

}  // namespace xsim
