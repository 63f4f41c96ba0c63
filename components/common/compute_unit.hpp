#pragma once

#include <deque>

#include "components/common/banks.hpp"
#include "components/common/module.hpp"
#include "components/common/ticket.hpp"
#include "sim/base/causes.hpp"
#include "sim/ir/tile/cursor.hpp"
#include "sim/machine/component/component_type.hpp"

namespace xsim {

/// How many of the first `rows` of `dtypes` are multiplied in.
constexpr std::size_t count_multiplied_dtypes(std::size_t rows) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows; ++i) count += is_multiplied(static_cast<Dtype>(i)) ? 1 : 0;
  return count;
}
/// The number of dtypes that units count MACs for; plug-ins of release 0.1 know it by this name.
constexpr std::size_t plain_dtypes = count_multiplied_dtypes(dtypes.size());

inline std::string macs_counter_name(Dtype dtype) {
  return "macs_" + std::string(info(dtype).name);
}

/// A pipelined unit that works on tiles and charges each of its cycles to a cause.
class ComputeUnit : public Module {
 public:
  /// The counters of every compute unit come first: its cycles by Cause, the bytes that it moves,
  /// and its multiply-accumulates by dtype.
  static std::vector<CounterInfo> counters_with(std::vector<CounterInfo> own);

  struct Use {
    Occupancy occupancy;
    Count scratchpad_bytes = 0;
    Count accumulator_bytes = 0;
  };

  /// The resources that piece `index` of `pieces` of a command uses; all zero if it is empty. Adds
  /// its work to `counters`.
  virtual Use take(const Command& command, Count index, Count pieces,
                   std::span<Count> counters) const = 0;

  /// The share of this unit's busy cycles during which the core's arrays cannot issue.
  [[nodiscard]] virtual double issue_share() const { return 0; }
  /// Stalls the unit for `cycles`, from `from` or from the end of its current command.
  void lose(Cycles cycles, Cycles from) {
    lost_until_ = std::max({lost_until_, free_at_, from}) + cycles;
    lost_ += cycles;
  }

  void attach(ScratchpadBanks& banks, ScratchpadBanks* accumulators = nullptr) {
    banks_ = &banks;
    accumulators_ = accumulators;
  }
  [[nodiscard]] Cycles free_at() const { return std::max(free_at_, lost_until_); }

  /// Starts piece `index` of `pieces` of `command` at `cycle`, after a wait that was due to
  /// `waited`. False if that piece is empty. Each kernel on the chip has an `account`.
  bool start(const Command& command, Count index, Count pieces, Ticket ticket, Cycles cycle,
             Cause waited, std::size_t account = 0);

  void open_kernel(Cycles launched, Cycles first_command, std::size_t account = 0);
  /// The unit's weighted cycles by cause, up to `core_done`. The final wait is charged to `last`.
  [[nodiscard]] CyclesByCause ledger(Cycles core_done, Cause last, std::size_t account = 0) const;
  /// Adds the kernel's cycles to its counters.
  void close_kernel(const CyclesByCause& spent);

 protected:
  static constexpr std::size_t buffer_bytes = cause_names.size();
  static constexpr std::size_t first_own_counter = buffer_bytes + 1 + plain_dtypes;

  static std::size_t macs_in(Dtype dtype) {
    return buffer_bytes + 1 +
           count_multiplied_dtypes(
               static_cast<std::size_t>(is_multiplied(dtype) ? dtype : unpacked(dtype)));
  }

  ComputeUnit(const sc_core::sc_module_name& name, const Placement& placement,
              std::size_t own_counters)
      : Module(name, placement, first_own_counter + own_counters) {}

 private:
  struct Pending {
    Cycles done = 0;
    Ticket ticket;
  };

  struct Account {
    /// By cause. Weights make fractions of cycles, which are rounded only once.
    std::array<double, cause_names.size()> ledger{};
    /// The ledger is complete up to here.
    Cycles free_at = 0;
    Cycles drained_at = 0;
    /// The value of `occupied_` after its last command. What that has gained since went to others.
    Cycles occupied = 0;
  };

  void step(Cycles cycle) override;

  /// Null on a CPU, which has no scratchpad.
  ScratchpadBanks* banks_ = nullptr;
  ScratchpadBanks* accumulators_ = nullptr;
  std::deque<Pending> pending_;
  std::vector<Account> accounts_;
  Cycles free_at_ = 0;
  Cycles drained_at_ = 0;
  /// The cycles that all its commands have held it.
  Cycles occupied_ = 0;
  Cycles lost_until_ = 0;
  /// Cycles lost through `lose` since the last command began.
  Cycles lost_ = 0;
};

}  // namespace xsim
