#pragma once

#include <deque>
#include <map>

#include "components/common/memory_protocol.hpp"
#include "sim/machine/component/component_type.hpp"

// Lets a TLM-2.0 base-protocol target stand in for a memory.
namespace xsim {

struct TlmLimits {
  /// The target's addresses run from 0 to this; higher ones wrap around.
  Count size = 0;
  /// No transaction crosses a multiple of this many bytes.
  Count burst = 64;
};

/// The counters of a type whose model is a TlmMemory.
std::vector<CounterInfo> tlm_memory_counters();

/// Cuts requests into generic payloads, and sends them in order by the base protocol's rules.
class TlmAdapter : public MemoryModule,
                   protected tlm::tlm_bw_transport_if<>,
                   private tlm::tlm_mm_interface {
 public:
  void explain_waits(std::vector<std::string>& lines) const override;

 protected:
  TlmAdapter(const sc_core::sc_module_name& name, const Placement& placement, TlmLimits limits);

  virtual tlm::tlm_fw_transport_if<>& forward_path() = 0;
  /// Unwinds the target's threads, whose stacks SystemC would leak in every run.
  void end_threads();

 private:
  SC_HAS_PROCESS(TlmAdapter);
  enum Counter { read_bytes, write_bytes, transactions, counter_count };

  struct Job {
    std::size_t sender;
    Request* request;
    /// The position up to which the request has been sent.
    Count row = 0;
    Count offset = 0;
    Count unanswered_bytes;
    Time answered_at{0};
  };
  struct Transaction : tlm::tlm_generic_payload {
    std::shared_ptr<Job> job;
    Count bytes = 0;
    std::vector<unsigned char> data;
  };

  std::optional<Time> offer(std::size_t sender, Request& request, Time at) override;
  void step(Cycles /*cycle*/) override {}
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*from*/, sc_dt::uint64 /*to*/) override {}
  void free(tlm::tlm_generic_payload* payload) override;

  void send_what_is_due();
  Transaction& next_transaction();
  void send(Transaction& transaction);
  void end_request(const Transaction& transaction, const sc_core::sc_time& delay);
  void answer(Transaction& transaction, const sc_core::sc_time& delay);
  [[nodiscard]] Time after(const sc_core::sc_time& delay) const;

  SystemcContext* kernel_;
  AddressShare share_;
  TlmLimits limits_;
  /// By arrival time. A sender is held until its request is sent, so each has at most one entry.
  std::multimap<Time, std::shared_ptr<Job>> waiting_;
  /// The transaction whose END_REQ is still to come, and when the last one came.
  const Transaction* open_ = nullptr;
  Time free_at_{0};
  Count unanswered_ = 0;
  std::string refusal_;
  sc_core::sc_event due_;
  sc_core::sc_process_handle method_;
  std::deque<Transaction> pool_;
  std::vector<Transaction*> unused_;
};

/// A memory whose timing is that of `Target`, a SystemC module with a target socket of `BusWidth`
/// bits. A subclass's constructor binds it: `socket.bind(target.socket)`.
template <class Target, unsigned BusWidth = 32>
class TlmMemory : public TlmAdapter {
 public:
  ~TlmMemory() override { end_threads(); }

 protected:
  /// The target is built from a name and `arguments`.
  template <class... Arguments>
  TlmMemory(const sc_core::sc_module_name& name, const Placement& placement, TlmLimits limits,
            Arguments&&... arguments)
      : TlmAdapter(name, placement, limits),
        target("target", std::forward<Arguments>(arguments)...) {
    socket.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  }

  tlm::tlm_initiator_socket<BusWidth> socket;
  Target target;

 private:
  tlm::tlm_fw_transport_if<>& forward_path() override { return *socket.operator->(); }
};

}  // namespace xsim
