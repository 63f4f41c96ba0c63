#pragma once

#include "components/common/containers.hpp"
#include "components/dram/burst_slots.hpp"

namespace xsim {

/// Tracks each bank's next commands, and picks the first that the timing rules and the buses allow.
/// It caches the result for each rank and command until an issue invalidates it.
class CommandScheduler {
 public:
  struct Choice {
    DramCommand command = activate;
    Count bank = 0;
  };

  explicit CommandScheduler(const DramConfig& config);

  /// `age` and `position` are those of the run that needs the command.
  void describe_want(DramCommand command, Count bank, Count age, Count position) {
    keys_[command * bank_count_ + bank] = by_age_ ? age : position;
  }
  void toggle_want(DramCommand command, Count bank);
  /// Blocks all commands to these banks of `rank`. Only one rank at a time has blocked banks.
  void bar(Count rank, Mask banks);
  /// Only this bank gets commands.
  void keep_to(Count bank);
  /// Nothing issues before `cycle`.
  void hold_until(Cycles cycle) {
    for (Cycles& free : bus_free_) free = std::max(free, cycle);
  }
  [[nodiscard]] Cycles held_until() const { return std::min(bus_free_[0], bus_free_[1]); }

  /// When the next wanted command can issue; `never` if there is none.
  Cycles soonest();
  /// The command to issue at the cycle that `soonest` returned. Round robin resumes after its bank.
  Choice choose(Cycles cycle);
  /// Returns when its last burst starts.
  Cycles issue(DramCommand command, Count bank, Cycles cycle, Count bursts = 1);
  void take_bus(DramCommand command, Cycles cycle);

  /// The first cycle from `cycle` that the buses leave to a row command.
  [[nodiscard]] Cycles row_slot(Cycles cycle) const {
    return on_bus(activate, std::max(cycle, bus_free_[0]));
  }
  [[nodiscard]] Cycles burst_period(DramCommand command) const { return slots_.period(command); }
  /// A caller may change only barred or closed banks through this, or must call `bar` afterwards.
  ChannelTiming& timing() { return timing_; }

 private:
  /// The banks of one rank that want one command.
  struct Contest {
    Mask wanting = 0;
    /// The first cycle at which any of the banks can issue the command, and the banks that can
    /// then. A cycle before the bus is free marks both as stale.
    Cycles cycle = never;
    Mask ready = 0;
    /// `cycle` equals the lower bound for the whole rank.
    bool is_at_floor = false;

    void forget() { cycle = wanting != 0 ? -1 : never; }
  };

  Contest& contest(Count rank, DramCommand command) {
    return contests_[rank * dram_commands + command];
  }
  void forget_all();
  void forget_columns();
  void spread(DramCommand command, Count rank, Cycles cycle);
  /// `ranks` is `ranks_`. As an argument it lets the compiler drop the loops for a single rank.
  void limit_overtaking(Count ranks);
  Cycles soonest_among(Count ranks);
  Choice choose_among(Count ranks, Cycles cycle);
  void search(DramCommand command, Count rank, Cycles bound);
  [[nodiscard]] Mask allowed_banks(DramCommand command, Count rank, Mask banks) const;
  [[nodiscard]] Cycles on_bus(DramCommand command, Cycles cycle) const;
  /// The bank of `ready` that arbitration puts first, and its priority key.
  [[nodiscard]] std::pair<Count, Count> first_in_order(DramCommand command, Count base,
                                                       Mask ready) const;

  /// The first cycle at which a command may still issue: a row command, and a column command.
  std::array<Cycles, 2> bus_free_{};
  std::vector<Contest> contests_;
  /// By command and bank: what breaks a tie.
  std::vector<Count> keys_;
  int ranks_;
  int banks_per_rank_;
  int bank_count_;
  bool by_age_;
  bool has_two_buses_;
  bool has_stack_ids_;
  bool columns_changed_ = false;
  Count overtake_limit_;
  Count youngest_allowed_ = never;
  Count barred_rank_ = 0;
  Mask barred_ = 0;
  Count only_bank_ = -1;
  Count last_served_ = 0;
  ChannelTiming timing_;
  BurstSlots slots_;
};

}  // namespace xsim
