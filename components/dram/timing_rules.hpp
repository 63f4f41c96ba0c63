#pragma once

#include <algorithm>
#include <array>

#include "components/dram/dram_config.hpp"

namespace xsim {

enum DramCommand : std::uint8_t { activate, precharge, read_burst, write_burst };
constexpr std::size_t dram_commands = 4;

constexpr bool is_column(DramCommand command) { return command >= read_burst; }

/// Unrolled, so that each call is compiled for its own command.
template <class Visit>
void for_each_command(Visit visit) {
  visit(read_burst);
  visit(activate);
  visit(precharge);
  visit(write_burst);
}

/// The minimum gap from one command to a later one.
struct TimingRule {
  enum Scope : std::uint8_t { same_bank, same_group, same_rank, other_ranks };

  DramCommand first;
  DramCommand then;
  Scope within;
  Cycles (*gap)(const DramConfig&);
};

namespace timing_gap {

template <Delay DramConfig::*key>
Cycles of(const DramConfig& c) {
  return (c.*key).cycles;
}
template <Delay DramConfig::*key>
Cycles after_write(const DramConfig& c) {
  return c.CWL.cycles + c.burst_cycles + (c.*key).cycles;
}
template <bool is_write>
Cycles in_group(const DramConfig& c) {
  return c.long_spacing(is_write);
}
inline Cycles across_groups(const DramConfig& c) { return c.short_spacing(); }
inline Cycles burst(const DramConfig& c) { return c.burst_cycles; }
inline Cycles turn_bus(const DramConfig& c) { return c.burst_cycles + c.tRTRS.cycles; }
inline Cycles read_to_write(const DramConfig& c) {
  return std::max(c.tRTW.cycles, turn_bus(c) + c.CL.cycles - c.CWL.cycles);
}
inline Cycles write_to_read(const DramConfig& c) {
  const Cycles on_bus = turn_bus(c) + c.CWL.cycles - c.CL.cycles;
  return c.ranks_are_stack_ids ? std::max(on_bus, after_write<&DramConfig::tWTR_S>(c)) : on_bus;
}

}  // namespace timing_gap

/// The table is known when compiling, so a command applies its own rules without a search.
constexpr auto timing_rules = [] {
  using enum TimingRule::Scope;
  using namespace timing_gap;
  using C = DramConfig;
  return std::to_array<TimingRule>({
      {activate, read_burst, same_bank, of<&C::tRCD>},
      {activate, write_burst, same_bank, of<&C::tRCD_WR>},
      {activate, precharge, same_bank, of<&C::tRAS>},
      {activate, activate, same_bank, of<&C::tRC>},
      {activate, activate, same_group, of<&C::tRRD_L>},
      {activate, activate, same_rank, of<&C::tRRD_S>},
      {precharge, activate, same_bank, of<&C::tRP>},
      {precharge, precharge, same_rank, of<&C::tPPD>},
      {read_burst, precharge, same_bank, of<&C::tRTP>},
      {read_burst, read_burst, same_group, in_group<false>},
      {read_burst, read_burst, same_rank, across_groups},
      {read_burst, read_burst, other_ranks, turn_bus},
      {read_burst, write_burst, same_rank, read_to_write},
      {read_burst, write_burst, other_ranks, read_to_write},
      {write_burst, precharge, same_bank, after_write<&C::tWR>},
      {write_burst, write_burst, same_group, in_group<true>},
      {write_burst, write_burst, same_rank, across_groups},
      {write_burst, write_burst, other_ranks, burst},
      {write_burst, read_burst, same_group, after_write<&C::tWTR_L>},
      {write_burst, read_burst, same_rank, after_write<&C::tWTR_S>},
      {write_burst, read_burst, other_ranks, write_to_read},
  });
}();

}  // namespace xsim
