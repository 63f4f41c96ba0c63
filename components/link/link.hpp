#pragma once

#include <memory>

#include "components/common/module.hpp"
#include "components/common/ticket.hpp"
#include "components/link/fabric.hpp"

namespace xsim {

/// A chip's end of the network: it hands messages to the fabric, and holds those that have arrived
/// until a block receives them.
class Link final : public Module, public Fabric::Rank {
 public:
  enum Counter { sent_bytes, wire_bytes, messages, counter_count };

  /// The one rank that stands for all.
  Link(sc_core::sc_module_name name, const Placement& placement, const LinkConfig& config)
      : Link(name, placement, std::make_shared<Fabric>(config, placement.clock)) {}
  /// The next rank of `fabric`.
  Link(const sc_core::sc_module_name& name, const Placement& placement,
       std::shared_ptr<Fabric> fabric);

  /// `data_bytes` are the message's without a protocol's flags. The ticket is handed back once it
  /// has left the chip, and not before `earliest`.
  void send(const Message& message, Count data_bytes, Ticket ticket, Cycles cycle, Cycles earliest);
  /// The same once the message has arrived.
  void receive(const MessageTag& tag, Ticket ticket, Cycles earliest);

 private:
  struct Pending {
    Ticket ticket;
    Cycles earliest = 0;
    Count parts = 0;
    bool is_complete = false;
  };
  using PendingMap = std::map<MessageTag, Pending>;

  void left(const MessageTag& tag, Cycles cycle) override;
  void arrived(const MessageTag& tag, Count parts, Cycles cycle) override;
  /// Schedules the ticket's return if both it and the message are there.
  void finish(PendingMap& all, PendingMap::iterator one);
  void step(Cycles cycle) override;

  std::shared_ptr<Fabric> fabric_;
  Count rank_;
  PendingMap leaving_;
  PendingMap arriving_;
  std::multimap<Cycles, Ticket> due_;
};

}  // namespace xsim
