#pragma once

#include <memory>
#include <optional>
#include <tlm>

#include "components/common/module.hpp"

// The one protocol between memory components, on TLM-2.0 sockets. docs/architecture.md has its
// rules.
namespace xsim {

struct Extent {
  Count address = 0;
  Count length = 0;
};

/// `rows` runs of `length` bytes, `stride` apart. The sender owns it until it is answered.
struct Request {
  bool is_write = false;
  /// Set by a scratchpad. A cache does not pass it on.
  bool is_of_weights = false;
  Count address = 0;
  Count length = 0;
  Count rows = 1;
  Count stride = 0;
  /// This many senders make the same read under `multicast_id`; an interconnect may serve them as
  /// one.
  Count sharers = 1;
  Count multicast_id = 0;

  /// If set, these are its `rows` runs, and `length` is their sum.
  const Extent* extents = nullptr;

  [[nodiscard]] Extent run(Count row) const {
    return extents != nullptr ? extents[row] : Extent{address + row * stride, length};
  }
  [[nodiscard]] Count bytes() const { return extents != nullptr ? length : rows * length; }
};

struct MemoryProtocol {
  using tlm_payload_type = Request;
  using tlm_phase_type = tlm::tlm_phase;
};

class MemoryModule;

/// The sending end of a link.
class RequestPort final : public tlm::tlm_bw_transport_if<MemoryProtocol> {
 public:
  explicit RequestPort(MemoryModule& owner);

  /// True while the target has not accepted the last request; no other may be sent until then.
  [[nodiscard]] bool is_held() const { return is_held_; }
  /// When the target accepted the last request.
  [[nodiscard]] Time accepted_at() const { return accepted_at_; }
  /// Offers `request` at `at`, or when the last one was accepted if that is later.
  void send(Request& request, Time at);

  tlm::tlm_sync_enum nb_transport_bw(Request& request, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*from*/, sc_dt::uint64 /*to*/) override {}

  tlm::tlm_initiator_socket<32, MemoryProtocol> socket;
  std::string target_label;
  MemoryModule* target = nullptr;
  std::size_t target_input = 0;
  bool can_warm = false;

 private:
  MemoryModule* owner_;
  bool is_held_ = false;
  Time accepted_at_{0};
};

/// The receiving end of a link.
class ResponsePort final : public tlm::tlm_fw_transport_if<MemoryProtocol> {
 public:
  ResponsePort(MemoryModule& owner, std::size_t index);

  /// Accepts the request that the owner held back.
  void accept(Request& request, Time at) { call_back(request, tlm::END_REQ, at); }
  /// The data of a read has arrived, or that of a write is stored, at `at`.
  void respond(Request& request, Time at) { call_back(request, tlm::BEGIN_RESP, at); }

  tlm::tlm_sync_enum nb_transport_fw(Request& request, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(Request& request, sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(Request& /*request*/, tlm::tlm_dmi& /*data*/) override { return false; }
  unsigned int transport_dbg(Request& /*request*/) override { return 0; }

  tlm::tlm_target_socket<32, MemoryProtocol> socket;

 private:
  void call_back(Request& request, tlm::tlm_phase phase, Time at);

  MemoryModule* owner_;
  std::size_t index_;
};

/// A module that sends requests, serves them, or both.
class MemoryModule : public Module {
 public:
  /// Binds this one's next free output to `target`'s next free input.
  void connect_to(MemoryModule& target);
  void explain_waits(std::vector<std::string>& lines) const override;

  /// A functional access: it changes what the module holds, in no time. It adds to `counters`
  /// instead of the module's own; those of the levels behind follow.
  virtual void warm(const Request& /*request*/, std::span<Count> /*counters*/) {}
  /// Calls `warm` as the sender on this input.
  void warm_from(std::size_t input, const Request& request, std::span<Count> counters) {
    warming_input_ = input;
    warm(request, counters);
  }
  /// Whether the module implements `warm`.
  [[nodiscard]] virtual bool can_warm() const { return false; }
  /// Bytes written to the module and not yet to the level behind.
  [[nodiscard]] virtual Count dirty_bytes() const { return 0; }

 protected:
  MemoryModule(const sc_core::sc_module_name& name, const Placement& placement,
               std::size_t counters);

  /// Returns when the request is accepted, `at` or later; or nothing, to hold it until `accept`.
  virtual std::optional<Time> offer(std::size_t input, Request& request, Time at);
  /// A held request was accepted. Like `on_response`, this only takes note and asks for a step.
  virtual void on_accepted(Time at) { wake_at(clock().cycle_at(at)); }
  virtual void on_response(Request& /*request*/, Time /*at*/) {}

  /// For `offer` to return. A temporary optional would cause a store-forwarding stall on the host.
  const std::optional<Time>& accepted_in(Cycles cycle) {
    *acceptance_ = clock().edge(cycle);  // NOLINT(*-unchecked-optional-access): never empty
    return acceptance_;
  }

  /// Passes a functional access on. `counters` are the ones that `warm` was given.
  void warm_behind(std::size_t index, const Request& request, std::span<Count> counters) {
    const RequestPort& port = *outputs_[index];
    port.target->warm_from(port.target_input, request, counters.subspan(own_counters().size()));
  }
  [[nodiscard]] std::size_t warming_input() const { return warming_input_; }

  ResponsePort& input(std::size_t index) { return *inputs_[index]; }
  RequestPort& output(std::size_t index = 0) { return *outputs_[index]; }

 private:
  friend RequestPort;
  friend ResponsePort;

  std::vector<std::unique_ptr<ResponsePort>> inputs_;
  std::vector<std::unique_ptr<RequestPort>> outputs_;
  std::optional<Time> acceptance_{Time{0}};
  std::size_t warming_input_ = 0;
  std::size_t bound_inputs_ = 0;
  std::size_t bound_outputs_ = 0;
};

}  // namespace xsim
