#pragma once

#include <deque>

#include "components/common/banks.hpp"
#include "components/common/containers.hpp"
#include "components/common/memory_protocol.hpp"
#include "components/common/ticket.hpp"
#include "sim/ir/tile/cursor.hpp"

namespace xsim {

struct ScratchpadConfig {
  Count size = 0;
  Count banks = 0;
  Count bank_width = 0;
  Count ports = 0;
  Delay latency;
  Count request_size = 0;
  Count requests_in_flight = 0;
};

/// A core's part in a load that several share.
struct Multicast {
  Count id = 0;
  Count sharers = 1;
};

/// Banked memory, and the DMA engine that moves tiles in and out of it in the order they come.
class Scratchpad final : public MemoryModule {
 public:
  enum Counter { load_bytes, store_bytes, requests, dma_busy_cycles, message_bytes, counter_count };

  Scratchpad(sc_core::sc_module_name name, const Placement& placement,
             const ScratchpadConfig& config);

  ScratchpadBanks& banks() { return banks_; }
  /// `command` must stay in place until its ticket is handed back.
  void enqueue(const Command& command, Ticket ticket, const Multicast& multicast, Cycles cycle);
  /// Passes a message to or from another chip through the banks, and returns when it is through.
  Cycles pass_message(Count bytes, Cycles cycle);
  /// Summed over the requests of loads: how many, and the time from each offer to its data.
  [[nodiscard]] std::pair<Count, double> read_latency() const { return {reads_, read_seconds_}; }
  void explain_waits(std::vector<std::string>& lines) const override;

 private:
  struct Transfer {
    const Command* command = nullptr;
    Ticket ticket;
    Multicast multicast;
    /// Dense rows are sent as one long row.
    Count rows = 0;
    Count row_bytes = 0;
    Count next_row = 0;
    Count next_offset = 0;
    Count in_flight = 0;
  };

  struct Piece : Request {
    Transfer* transfer = nullptr;
    Time offered_at{0};
    /// Its number at the banks.
    Count booking = 0;
  };

  void step(Cycles cycle) override;
  void on_response(Request& request, Time at) override;
  /// Books the banks for a piece, and returns when it has passed between them and the DMA engine.
  Cycles pass_banks(Piece& piece, Cycles start);
  void collect(Cycles cycle);
  void issue(Cycles cycle);
  void cut_piece(Transfer& transfer, Piece& piece) const;

  ScratchpadBanks banks_;
  Cycles latency_;
  Divisor request_size_;
  Count most_in_flight_;

  Pool<Transfer> transfers_;
  /// Those that have pieces left to send.
  std::deque<Transfer*> unsent_;
  Pool<Piece> pieces_;
  Agenda<Piece*> arrivals_;
  Cycles next_issue_ = 0;
  Cycles busy_since_ = 0;
  Count reads_ = 0;
  double read_seconds_ = 0;
};

}  // namespace xsim
