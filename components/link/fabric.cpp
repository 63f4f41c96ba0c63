#include "components/link/fabric.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

Count Fabric::attach(Rank& rank) {
  ranks_.push_back(&rank);
  return std::ssize(ranks_) - 1;
}

const Fabric::Path& Fabric::path_of(Count from, const Destination& to) {
  if (const auto known = paths_.find({from, to}); known != paths_.end()) return known->second;
  const RankLayout layout(config_, to.chips, to.nodes);
  Path path{layout.route(from, to.peer, to.work), layout.rank_ahead(from, to.peer)};
  if (to.work != SwitchWork::none) {
    path.receivers = layout.node_chips();
    path.first_receiver = from - from % path.receivers;
  }
  path.exit = path.hops.front().kind == Hop::Kind::core ? 1 : 0;
  return paths_[{from, to}] = std::move(path);
}

Count Fabric::send(Count from, const Message& message, Cycles cycle) {
  const Path& path = path_of(from, message.to);
  flights_.push({real(cycle), real(cycle), message, 0, &path, from, path.first_receiver});
  return product(bytes_on_wire(config_, message.bytes),
                 std::ranges::count(path.hops, Hop::Kind::port_out, &Hop::kind));
}

Cycles Fabric::next_due() const {
  return flights_.empty() ? never : static_cast<Cycles>(flights_.top().head) + 1;
}

Fabric::Wire Fabric::wire_of(const Flight& flight) const {
  const Hop& hop = flight.path->hops[flight.hop];
  const Count owner = hop.kind == Hop::Kind::port_in ? flight.to : hop.owner;
  return {hop.kind, hop.kind == Hop::Kind::core ? flight.message.core : hop.port,
          is_folded() ? 0 : owner};
}

void Fabric::advance(Cycles cycle) {
  while (next_due() <= cycle) {
    batch_.clear();
    do {
      batch_.push_back(flights_.top());
      flights_.pop();
    } while (!flights_.empty() && flights_.top().order() == batch_.front().order());
    std::ranges::sort(batch_, {}, [&](const Flight& flight) { return wire_of(flight); });
    for (auto first = batch_.begin(); first != batch_.end();) {
      const auto last = std::find_if(first, batch_.end(), [&](const Flight& flight) {
        return wire_of(flight) != wire_of(*first);
      });
      cross({first, last});
      first = last;
    }
  }
}

Count Fabric::load_of(std::span<const Flight> together) const {
  const Flight& first = together.front();
  const Hop& hop = first.path->hops[first.hop];
  const bool is_last = hop.kind == Hop::Kind::port_in;
  // Each rank gets the sum of its own part, once.
  if (is_last && first.message.to.work == SwitchWork::reduce)
    return bytes_on_wire(config_, ceil_div(first.message.bytes, first.path->receivers));
  Count bytes = 0;
  for (const Flight& flight : together) {
    bytes += hop.kind == Hop::Kind::core ? flight.message.bytes
                                         : bytes_on_wire(config_, flight.message.bytes);
  }
  return is_folded() ? product(bytes, is_last ? first.path->receivers : hop.sharers) : bytes;
}

void Fabric::cross(std::span<const Flight> together) {
  const Flight& first = together.front();
  double& free_at = free_at_[wire_of(first)];
  const double start = std::max(free_at, first.head);
  free_at = start +
            real(load_of(together)) * clock_.hertz() / first.path->hops[first.hop].bytes_per_second;
  if (free_at >= real(never)) throw_too_large();
  // Behind a slower wire, other messages' packets fill the gaps.
  for (const Flight& flight : together) pass_on(flight, start, std::max(free_at, flight.tail));
}

void Fabric::pass_on(Flight flight, double start, double end) {
  const Path& path = *flight.path;
  const Hop& hop = path.hops[flight.hop];
  const Message& message = flight.message;
  const auto whole = [](double cycle) { return static_cast<Cycles>(std::ceil(cycle)); };
  if (flight.hop == path.exit) ranks_[flight.from]->left(message.tag, whole(end));
  const Cycles latency = clock_.cycles(hop.latency);
  if (++flight.hop == path.hops.size()) {
    ranks_.at(is_folded() ? 0 : flight.to)
        ->arrived(message.tag, is_folded() ? 1 : path.receivers,
                  whole(end) + latency + message.delay);
    return;
  }
  flight.head = (hop.is_stored ? end : start) + real(latency);
  flight.tail = end + real(latency);
  const Count copies = hop.kind == Hop::Kind::reducer && !is_folded() ? path.receivers : 1;
  for (Count copy = 0; copy < copies; ++copy, ++flight.to) flights_.push(flight);
}

}  // namespace xsim
