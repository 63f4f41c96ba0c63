#include "components/common/memory_protocol.hpp"

#include <algorithm>
#include <stdexcept>

namespace xsim {
namespace {

Time annotated(const Module& module, const sc_core::sc_time& delay) {
  return module.time() + Time{static_cast<Count>(delay.value())};
}

sc_core::sc_time delay_until(const Module& module, Time at) {
  return to_sc_time(std::max(Time{0}, at - module.time()));
}

}  // namespace

RequestPort::RequestPort(MemoryModule& owner) : owner_(&owner) { socket.bind(*this); }

void RequestPort::send(Request& request, Time at) {
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = delay_until(*owner_, std::max(at, accepted_at_));
  is_held_ = socket->nb_transport_fw(request, phase, delay) == tlm::TLM_ACCEPTED;
  if (!is_held_) accepted_at_ = annotated(*owner_, delay);
}

tlm::tlm_sync_enum RequestPort::nb_transport_bw(Request& request, tlm::tlm_phase& phase,
                                                sc_core::sc_time& delay) {
  const Time at = annotated(*owner_, delay);
  if (phase == tlm::BEGIN_RESP) {
    owner_->on_response(request, at);
    return tlm::TLM_COMPLETED;
  }
  is_held_ = false;
  accepted_at_ = at;
  owner_->on_accepted(at);
  return tlm::TLM_ACCEPTED;
}

ResponsePort::ResponsePort(MemoryModule& owner, std::size_t index) : owner_(&owner), index_(index) {
  socket.bind(*this);
}

tlm::tlm_sync_enum ResponsePort::nb_transport_fw(Request& request, tlm::tlm_phase& phase,
                                                 sc_core::sc_time& delay) {
  const std::optional<Time> accepted = owner_->offer(index_, request, annotated(*owner_, delay));
  if (!accepted) return tlm::TLM_ACCEPTED;
  phase = tlm::END_REQ;
  delay = delay_until(*owner_, *accepted);
  return tlm::TLM_UPDATED;
}

void ResponsePort::b_transport(Request& /*request*/, sc_core::sc_time& /*delay*/) {
  throw std::logic_error(owner_->label() + " takes only non-blocking transport");
}

void ResponsePort::call_back(Request& request, tlm::tlm_phase phase, Time at) {
  sc_core::sc_time delay = delay_until(*owner_, at);
  socket->nb_transport_bw(request, phase, delay);
}

MemoryModule::MemoryModule(const sc_core::sc_module_name& name, const Placement& placement,
                           std::size_t counters)
    : Module(name, placement, counters) {
  for (Count i = 0; i < placement.senders; ++i) {
    inputs_.push_back(std::make_unique<ResponsePort>(*this, inputs_.size()));
  }
  for (Count i = 0; i < placement.targets; ++i) {
    outputs_.push_back(std::make_unique<RequestPort>(*this));
  }
}

void MemoryModule::connect_to(MemoryModule& target) {
  RequestPort& port = *outputs_.at(bound_outputs_++);
  port.target_input = target.bound_inputs_;
  port.socket.bind(target.inputs_.at(target.bound_inputs_++)->socket);
  port.target_label = target.label();
  port.target = &target;
  port.can_warm = target.can_warm();
}

std::optional<Time> MemoryModule::offer(std::size_t /*input*/, Request& /*request*/, Time /*at*/) {
  throw std::logic_error(label() + " serves no requests");
}

void MemoryModule::explain_waits(std::vector<std::string>& lines) const {
  for (const auto& port : outputs_) {
    if (port->is_held()) lines.push_back(label() + " waits for room in " + port->target_label);
  }
}

}  // namespace xsim
