#include "components/link/link.hpp"

namespace xsim {

Link::Link(const sc_core::sc_module_name& name, const Placement& placement,
           std::shared_ptr<Fabric> fabric)
    : Module(name, placement, counter_count),
      fabric_(std::move(fabric)),
      rank_(fabric_->attach(*this)) {}

void Link::send(const Message& message, Count data_bytes, Ticket ticket, Cycles cycle,
                Cycles earliest) {
  counter(wire_bytes) += fabric_->send(rank_, message, cycle);
  counter(sent_bytes) += data_bytes;
  ++counter(messages);
  leaving_[message.tag] = {ticket, earliest};
  wake_at(fabric_->next_due());
}

void Link::receive(const MessageTag& tag, Ticket ticket, Cycles earliest) {
  const auto entry = arriving_.try_emplace(tag).first;
  entry->second.ticket = ticket;
  entry->second.earliest = std::max(entry->second.earliest, earliest);
  finish(arriving_, entry);
}

void Link::left(const MessageTag& tag, Cycles cycle) {
  const auto entry = leaving_.find(tag);
  entry->second.earliest = std::max(entry->second.earliest, cycle);
  entry->second.is_complete = true;
  finish(leaving_, entry);
}

void Link::arrived(const MessageTag& tag, Count parts, Cycles cycle) {
  const auto entry = arriving_.try_emplace(tag).first;
  entry->second.earliest = std::max(entry->second.earliest, cycle);
  entry->second.is_complete = ++entry->second.parts == parts;
  finish(arriving_, entry);
}

void Link::finish(PendingMap& all, PendingMap::iterator one) {
  const Pending& pending = one->second;
  if (!pending.is_complete || pending.ticket.issuer == nullptr) return;
  const Cycles cycle = std::max(pending.earliest, now());
  due_.emplace(cycle, pending.ticket);
  wake_at(cycle);
  all.erase(one);
}

void Link::step(Cycles cycle) {
  fabric_->advance(cycle);
  for (; !due_.empty() && due_.begin()->first <= cycle; due_.erase(due_.begin()))
    due_.begin()->second.hand_back(cycle);
  wake_at(std::min(due_.empty() ? never : due_.begin()->first, fabric_->next_due()));
}

}  // namespace xsim
