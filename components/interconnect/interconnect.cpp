#include <algorithm>
#include <deque>

#include "components/common/containers.hpp"
#include "components/common/memory_protocol.hpp"
#include "components/common/registry.hpp"
#include "components/interconnect/calendar.hpp"
#include "components/interconnect/network.hpp"
#include "components/interconnect/partial_request.hpp"

namespace xsim {
namespace {

/// Moves packets link by link with cut-through switching. A link serves packets in the order in
/// which they reach it; on a tie, the lower sender goes first.
class Interconnect final : public MemoryModule {
 public:
  Interconnect(sc_core::sc_module_name name, const Placement& placement,
               const InterconnectConfig& config)
      : MemoryModule(name, placement, interconnect_counter::count),
        network_(config, placement.clock, placement.senders, sizes_of(placement.routes)),
        latency_(placement.clock.cycles(config.latency)),
        queue_depth_(config.queue_depth),
        dies_(config.dies),
        routes_(placement.routes),
        senders_(placement.senders),
        targets_(placement.targets),
        moving_(placement.senders) {
    // Scratchpads are always hashed, or the rows of a tile could all lie in one.
    for (Count first = 0; const Route& route : placement.routes) {
      levels_.push_back(
          {{config.interleave, route.targets, config.address_hash || route.ends_on_chip}, first});
      first += route.targets;
    }
  }

  void warm(const Request& request, std::span<Count> counters) override {
    // Only the first route can have caches.
    if (!output().can_warm || routes_.route_of(request.address) != 0) return;
    for_each_part_in(
        levels_.front(), request, static_cast<Count>(warming_input()),
        [&](const Extent& part, Count target) {
          warm_behind(
              target,
              {.is_write = request.is_write, .address = part.address, .length = part.length},
              counters);
        });
  }
  [[nodiscard]] bool can_warm() const override { return true; }
  void settle(Time /*until*/) override {
    counter(interconnect_counter::busiest_link_cycles) += network_.take_busiest();
  }

 private:
  /// The targets that one route leads to.
  struct Level {
    Interleave interleave;
    Count first_target = 0;
  };

  static std::vector<Count> sizes_of(std::span<const Route> routes) {
    std::vector<Count> sizes;
    for (const Route& route : routes) sizes.push_back(route.targets);
    return sizes;
  }

  /// A replicated address is read on the sender's die, and written on all.
  template <class Visit>
  void for_each_part_in(const Level& level, const Request& request, Count sender,
                        Visit visit) const {
    if (dies_ == 1 || view_at(request.address) != AddressView::replicated ||
        level.interleave.targets() % dies_ != 0)
      return for_each_part(request, level.interleave, visit);
    for (Count each = 0; each < dies_; ++each) {
      if (each == sender * dies_ / std::ssize(senders_) || request.is_write)
        for_each_part_on(each, dies_, request, level.interleave, visit);
    }
  }

  static bool stays_in_banks(const Request& request) {
    return view_at(request.address) == AddressView::in_banks;
  }

  /// A sender's request, from its acceptance to its answer.
  struct Transaction {
    Request* request = nullptr;
    Count sender = 0;
    Count undelivered = 0;
    Count unanswered = 0;
    Cycles answered_at = 0;
    /// The next transaction that the same multicast read serves.
    Transaction* next_sharer = nullptr;
    Count sharers_present = 0;
  };

  /// The part of a request that goes to one target, and later its response.
  /// A GPU has some 100,000 under way, so it is kept to two of the host's cache lines.
  struct alignas(64) Packet : PartialRequest {
    Transaction* transaction = nullptr;
    /// When its last byte reaches the link that its head is at.
    Cycles tail = 0;
    std::int32_t sender = 0;
    std::int32_t target = 0;
    std::int32_t router = Network::outside;
    bool is_response = false;
    bool has_sharers = false;
    bool column_first = false;
    /// For a multicast response: the transactions besides its own that it still carries data for.
    std::vector<Transaction*>* riders = nullptr;
  };

  struct Sender {
    Count in_network = 0;
    /// The cycles at which entries of the sender's queue are known to free up.
    Agenda<bool> releases;
    Request* held = nullptr;
    Cycles held_since = 0;
  };

  std::optional<Time> offer(std::size_t input, Request& request, Time at) override {
    Sender& sender = senders_[input];
    Cycles cycle = clock().cycle_at(at);
    while (sender.releases.next_due() <= cycle) sender.releases.pop();
    if (sender.in_network + sender.releases.size() >= queue_depth_) {
      if (sender.releases.size() == 0) {
        sender.held = &request;
        sender.held_since = cycle;
        return std::nullopt;
      }
      cycle = sender.releases.next_due();
      sender.releases.pop();
    }
    admit(static_cast<Count>(input), request, cycle);
    return accepted_in(cycle);
  }

  void admit(Count sender, Request& request, Cycles cycle) {
    ++counter(interconnect_counter::requests);
    Transaction& transaction = transactions_.take();
    transaction = {&request, sender, 0, 0, cycle, nullptr, 1};
    if (request.sharers > 1 && !gather_sharers(transaction)) return;
    ++senders_[sender].in_network;
    counter(request.is_write ? interconnect_counter::write_bytes
                             : interconnect_counter::read_bytes) +=
        stays_in_banks(request) ? 0 : request.bytes();
    counter(interconnect_counter::multicast_bytes) += (request.sharers - 1) * request.bytes();
    // Waiting one cycle lets all requests of this cycle take part in the arbitration.
    const Cycles start = transaction.answered_at + 1;
    const Level& level = levels_[routes_.route_of(request.address)];
    if (level.interleave.targets() == 1) {
      Packet& packet = new_packet(transaction, level.first_target, start);
      static_cast<Request&>(packet) = request;
      packet.sharers = 1;
    } else {
      send_interleaved(transaction, level, start);
    }
    for (Transaction* each = &transaction; each != nullptr; each = each->next_sharer) {
      each->unanswered = transaction.undelivered;
    }
  }

  /// True when this is the last of the sharers, whose request then stands for all of them.
  bool gather_sharers(Transaction& transaction) {
    const Request& request = *transaction.request;
    const auto earlier = std::ranges::find_if(gathering_, [&](const Transaction* other) {
      bool is_present = false;
      if (other->request->multicast_id != request.multicast_id ||
          other->request->address != request.address) {
        return false;
      }
      // A gather may name one row twice.
      for (; other != nullptr; other = other->next_sharer)
        is_present |= other->sender == transaction.sender;
      return !is_present;
    });
    if (earlier == gathering_.end()) {
      gathering_.push_back(&transaction);
      return false;
    }
    transaction.next_sharer = *earlier;
    transaction.sharers_present = (*earlier)->sharers_present + 1;
    transaction.answered_at = std::max(transaction.answered_at, (*earlier)->answered_at);
    *earlier = &transaction;
    if (transaction.sharers_present < request.sharers) return false;
    gathering_.erase(earlier);
    return true;
  }

  /// Each target gets all its parts of the request in one packet.
  void send_interleaved(Transaction& transaction, const Level& level, Cycles start) {
    const Request& request = *transaction.request;
    for_each_part_in(level, request, transaction.sender, [&](const Extent& part, Count instance) {
      const Count target = level.first_target + instance;
      Packet*& packet = targets_[target].filling;
      if (packet == nullptr) {
        packet = filling_.emplace_back(&new_packet(transaction, target, start));
        packet->begin_with(request, part);
      } else {
        packet->add(part);
      }
    });
    for (const Packet* packet : filling_) targets_[packet->target].filling = nullptr;
    filling_.clear();
  }

  Packet& new_packet(Transaction& transaction, Count target, Cycles start) {
    Packet& packet = packets_.take();
    packet.transaction = &transaction;
    packet.sender = static_cast<std::int32_t>(transaction.sender);
    packet.target = static_cast<std::int32_t>(target);
    packet.has_sharers = transaction.next_sharer != nullptr;
    packet.router = Network::outside;
    packet.is_response = packet.column_first = false;
    packet.riders = nullptr;
    packet.tail = start;
    ++transaction.undelivered;
    schedule(packet, start);
    return packet;
  }

  void schedule(Packet& packet, Cycles cycle) {
    moving_.add(cycle, &packet, packet.sender);
    if (!is_stepping_) wake_at(cycle);
  }

  void on_response(Request& request, Time at) override {
    auto& packet = static_cast<Packet&>(request);
    packet.is_response = true;
    if (packet.has_sharers) take_riders(packet);
    packet.tail = clock().cycle_at(at);
    schedule(packet, packet.tail);
  }

  void on_accepted(Time /*at*/) override {
    has_unheld_target_ = true;
    wake_at(now());
  }

  void step(Cycles cycle) override {
    is_stepping_ = true;
    if (std::exchange(has_unheld_target_, false)) {
      for (Count target = 0; target < std::ssize(targets_); ++target) {
        if (targets_[target].offered != nullptr && !output(target).is_held()) deliver(target);
      }
    }
    while (moving_.next_due() <= cycle) cross_link(*moving_.pop(), cycle);
    is_stepping_ = false;
    wake_at(moving_.next_due());
  }

  Network::Hop next_hop(const Packet& packet, Count sender) {
    return network_.next_hop(packet.router, sender, packet.target, packet.is_response,
                             packet.column_first);
  }

  void cross_link(Packet& packet, Cycles cycle) {
    const auto [link, router] = next_hop(packet, packet.sender);
    packet.router = static_cast<std::int32_t>(router);
    const bool carries_data = packet.is_write != packet.is_response && !stays_in_banks(packet);
    if (link->leaves_die && carries_data)
      counter(interconnect_counter::die_bytes) += packet.bytes();
    const Cycles start = std::max(cycle, link->free_at);
    const Cycles taken = carries_data ? link->width.ceiling(packet.bytes()) : 1;
    link->free_at = start + taken;
    link->busy += taken;
    packet.tail = std::max(packet.tail, link->free_at) + link->latency;
    ++counter(interconnect_counter::hops);
    counter(interconnect_counter::contention_cycles) += start - cycle;
    if (router != Network::outside) {
      if (packet.riders != nullptr) branch(packet, start + link->latency);
      schedule(packet, start + link->latency);
    } else if (packet.is_response) {
      answer(packet);
    } else {
      targets_[packet.target].arrived.push_back(&packet);
      deliver(packet.target);
    }
  }

  void add_rider(Packet& packet, Transaction* rider) {
    if (packet.riders == nullptr) {
      packet.riders = &riders_.take();
      packet.riders->clear();
    }
    packet.riders->push_back(rider);
  }

  /// A response for one row of a mesh goes to that row first, so that its sharers share the way.
  void take_riders(Packet& packet) {
    packet.column_first = true;
    for (Transaction* sharer = packet.transaction->next_sharer; sharer != nullptr;
         sharer = sharer->next_sharer) {
      add_rider(packet, sharer);
      packet.column_first &=
          network_.row_of_sender(sharer->sender) == network_.row_of_sender(packet.sender);
    }
  }

  /// A multicast response is copied where the ways of its sharers part.
  void branch(Packet& packet, Cycles cycle) {
    std::vector<Transaction*>& riders = *std::exchange(packet.riders, nullptr);
    branches_.assign(1, {next_hop(packet, packet.sender).link, &packet});
    for (Transaction* rider : riders) {
      const Network::Hop hop = next_hop(packet, rider->sender);
      const bool arrives = hop.router == Network::outside;
      const auto same =
          arrives ? branches_.end() : std::ranges::find_if(branches_, [&](const auto& other) {
            return other.first == hop.link;
          });
      if (same != branches_.end()) {
        add_rider(*same->second, rider);
        continue;
      }
      Packet& copy = packets_.take();
      copy = packet;
      copy.transaction = rider;
      copy.sender = static_cast<std::int32_t>(rider->sender);
      copy.riders = nullptr;
      if (!arrives) branches_.emplace_back(hop.link, &copy);
      schedule(copy, cycle);
    }
    riders_.give_back(riders);
  }

  void answer(Packet& packet) {
    Transaction& transaction = *packet.transaction;
    transaction.answered_at = std::max(transaction.answered_at, packet.tail + latency_);
    packets_.give_back(packet);
    if (--transaction.unanswered > 0) return;
    input(transaction.sender).respond(*transaction.request, clock().edge(transaction.answered_at));
    transactions_.give_back(transaction);
  }

  void deliver(Count index) {
    Target& target = targets_[index];
    RequestPort& port = output(index);
    while (!port.is_held()) {
      if (Transaction* accepted = std::exchange(target.offered, nullptr)) {
        if (--accepted->undelivered == 0)
          release(accepted->sender, clock().cycle_at(port.accepted_at()));
      }
      if (target.arrived.empty()) return;
      Packet& packet = *target.arrived.front();
      target.arrived.pop_front();
      if (!target.arrived.empty()) host_prefetch(*target.arrived.front());
      target.offered = packet.transaction;
      port.send(packet, clock().edge(packet.tail + latency_));
    }
  }

  void release(Count index, Cycles cycle) {
    Sender& sender = senders_[index];
    --sender.in_network;
    Request* held = std::exchange(sender.held, nullptr);
    if (held == nullptr) {
      sender.releases.add(cycle, true);
      return;
    }
    cycle = std::max(cycle, sender.held_since);
    admit(index, *held, cycle);
    input(index).accept(*held, clock().edge(cycle));
  }

  struct Target {
    /// The target's part of the request that is being split.
    Packet* filling = nullptr;
    std::deque<Packet*> arrived;
    /// The transaction of the packet last offered to the target, until its acceptance is noted.
    Transaction* offered = nullptr;
  };

  Network network_;
  Cycles latency_;
  Count queue_depth_;
  Count dies_;
  RouteTable routes_;
  std::vector<Level> levels_;
  std::vector<Packet*> filling_;
  std::vector<Sender> senders_;
  std::vector<Target> targets_;
  Pool<Transaction> transactions_;
  Pool<Packet> packets_;
  Pool<std::vector<Transaction*>> riders_;
  /// The packets that leave a router for one multicast response, by their next link.
  std::vector<std::pair<const Network::Link*, Packet*>> branches_;
  Calendar<Packet> moving_;
  std::deque<Transaction*> gathering_;
  bool is_stepping_ = false;
  bool has_unheld_target_ = false;
};

const Registered<Interconnect, InterconnectConfig> interconnect_entry(interconnect_type());

}  // namespace
}  // namespace xsim
