#pragma once

#include <deque>

#include "components/common/banks.hpp"
#include "components/common/containers.hpp"
#include "components/common/memory_protocol.hpp"
#include "components/common/ticket.hpp"
#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// A core's part in a load that several share.
struct Multicast {
  Count id = 0;
  Count sharers = 1;
};

/// Moves a core's tiles in and out, as requests, in the order they come, but for prefetches. A
/// subclass says how the data passes between the engine and the core.
class DmaEngine : public MemoryModule {
 public:
  enum Counter { load_bytes, store_bytes, requests, dma_busy_cycles, message_bytes, counter_count };

  /// The banks that the engine shares with the core's units; null if there are none.
  virtual ScratchpadBanks* banks() { return nullptr; }
  /// `command` must stay in place until its ticket is handed back. A prefetch lets later
  /// transfers go first, except its own block's weights.
  void enqueue(const Command& command, Ticket ticket, const Multicast& multicast, Cycles cycle,
               bool is_prefetch = false);
  /// Passes a message between the core and another chip, and returns when it finishes.
  Cycles pass_message(Count bytes, Cycles cycle);
  /// Summed over the requests of loads: how many, and the time from each offer to its data.
  [[nodiscard]] std::pair<Count, double> read_latency() const { return {reads_, read_seconds_}; }
  void explain_waits(std::vector<std::string>& lines) const override;

 protected:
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
    bool is_prefetch = false;
  };

  struct Piece : Request {
    Transfer* transfer = nullptr;
    Time offered_at{0};
    /// An identifier for the subclass's use.
    Count booking = 0;
  };

  DmaEngine(const sc_core::sc_module_name& name, const Placement& placement, Count request_size,
            Count max_in_flight);

  void step(Cycles cycle) override;
  /// Reserves bandwidth for a piece between the engine and the core, and returns when it finishes.
  virtual Cycles pass(Piece& piece, Cycles start) = 0;
  /// The new end time of a piece that was due now, if it has been delayed since `pass`.
  [[nodiscard]] virtual std::optional<Cycles> delayed_until(const Piece& /*piece*/) const {
    return std::nullopt;
  }

 private:
  void on_response(Request& request, Time at) override;
  void collect(Cycles cycle);
  void issue(Cycles cycle);
  void cut_piece(Transfer& transfer, Piece& piece) const;

  Divisor request_size_;
  /// A request whose data stays in the memory needs no buffer, and may be larger.
  Divisor in_memory_size_;
  Count max_in_flight_;

  Pool<Transfer> transfers_;
  /// Transfers that have pieces left to send.
  std::deque<Transfer*> unsent_;
  Pool<Piece> pieces_;
  Agenda<Piece*> arrivals_;
  Cycles next_issue_ = 0;
  Cycles busy_since_ = 0;
  Count reads_ = 0;
  double read_seconds_ = 0;
};

}  // namespace xsim
