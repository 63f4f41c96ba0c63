#pragma once

#include <map>

#include "components/common/module.hpp"
#include "components/common/ticket.hpp"

namespace xsim {

enum class LinkTopology { switched, ring };

struct LinkConfig {
  double bandwidth = 0;
  Delay latency;
  LinkTopology topology = LinkTopology::switched;
  Count packet_payload = 0;
  Count packet_header = 0;
};

/// The link to the other chips. All chips run the same program in lockstep, so each message sent
/// stands for an equal one received.
class Link final : public Module {
 public:
  enum Counter { sent_bytes, wire_bytes, messages, counter_count };

  Link(sc_core::sc_module_name name, const Placement& placement, const LinkConfig& config);

  /// Hands the ticket back once the message has left, and returns when it arrives.
  Cycles send(Count bytes, Count peer, Ticket ticket, Cycles cycle);
  void hand_back_at(Cycles cycle, Ticket ticket);

 private:
  void step(Cycles cycle) override;

  LinkConfig config_;
  /// In cycles, with their fractions.
  double free_at_ = 0;
  std::multimap<Cycles, Ticket> due_;
};

}  // namespace xsim
