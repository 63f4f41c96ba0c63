#pragma once

#include "components/dram/address_map.hpp"
#include "sim/machine/component/component_type.hpp"

namespace xsim {

constexpr Count max_ranks = 16;

enum class Scheduler { fr_fcfs, fcfs };
enum class BankOrder { oldest_first, round_robin };
enum class PagePolicy { open, closed };
enum class RefreshMode { all_bank, per_bank, none };

/// After `dram_type` has configured it, every Delay is in cycles and every derived key is set.
struct DramConfig {
  Clock clock;
  Count channels = 0;
  Count bus_width = 0;
  Count burst_length = 0;
  Count burst_cycles = 0;
  Count ranks = 0;
  Count bank_groups = 0;
  Count banks_per_group = 0;
  Count rows = 0;
  Count row_size = 0;
  bool dual_command_bus = false;
  bool ranks_are_stack_ids = false;

  Delay CL, CWL, tRCD, tRCD_WR, tRP, tRAS, tRC;
  Delay tCCD_S, tCCD_L, tCCD_L_WR, tRRD_S, tRRD_L, tFAW, t32AW;
  Delay tWTR_S, tWTR_L, tWR, tRTP, tRTRS, tRTW, tPPD;
  Delay tRFC, tRFC_PB, tRREFD, tPBR2PBR, tREFI;

  Scheduler scheduler = Scheduler::fr_fcfs;
  BankOrder bank_order = BankOrder::oldest_first;
  PagePolicy page_policy = PagePolicy::open;
  RefreshMode refresh = RefreshMode::all_bank;
  Count read_queue = 0;
  Count write_buffer = 0;
  Count bank_queue = 0;
  Count longest_run = 0;
  Count row_hit_limit = 0;
  Count overtake_limit = 0;
  Count write_drain_threshold = 0;
  Delay write_timeout;
  std::vector<std::string> address_order;
  bool address_hash = false;

  AddressMap address_map;

  [[nodiscard]] Count burst_bytes() const { return bus_width * burst_length; }
  [[nodiscard]] Count banks_per_rank() const { return bank_groups * banks_per_group; }
  /// The minimum spacing of bursts in different bank groups, and in one.
  [[nodiscard]] Cycles short_spacing() const { return std::max(burst_cycles, tCCD_S.cycles); }
  [[nodiscard]] Cycles long_spacing(bool is_write) const {
    return std::max(short_spacing(), (is_write ? tCCD_L_WR : tCCD_L).cycles);
  }
  /// The cycles between two refresh commands of a channel.
  [[nodiscard]] Cycles refresh_interval() const {
    return tREFI.cycles / (ranks * (refresh == RefreshMode::per_bank ? banks_per_rank() : 1));
  }
};

namespace dram_counter {
enum : std::size_t {
  read_bytes,
  write_bytes,
  read_bursts,
  write_bursts,
  row_hits,
  activates,
  precharges,
  refreshes,
  joined_requests,
  open_cycles,
  bank_bytes,
  count
};
}

ComponentType dram_type();
PowerAreaModel dram_costs();

}  // namespace xsim
