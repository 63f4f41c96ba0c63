#include "components/dram/dram_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

constexpr Cycles longest_timing = 100'000'000;

struct TimingKey {
  const char* name;
  Delay DramConfig::*field;
  /// Null if the key is required; a default; or, if it starts with a letter, how it is derived.
  const char* fallback;
  const char* doc;
};

constexpr std::array<TimingKey, 27> timing_keys{{
    {"CL", &DramConfig::CL, nullptr, "READ to its first data."},
    {"CWL", &DramConfig::CWL, nullptr, "WRITE to its first data."},
    {"tRCD", &DramConfig::tRCD, nullptr, "ACT to READ."},
    {"tRCD_WR", &DramConfig::tRCD_WR, "tRCD", "ACT to WRITE."},
    {"tRP", &DramConfig::tRP, nullptr, "PRE to ACT or REF."},
    {"tRAS", &DramConfig::tRAS, nullptr, "ACT to PRE."},
    {"tRC", &DramConfig::tRC, "tRAS + tRP", "ACT to ACT in a bank."},
    {"tCCD_S", &DramConfig::tCCD_S, nullptr, "Burst to burst across bank groups."},
    {"tCCD_L", &DramConfig::tCCD_L, "tCCD_S", "Burst to burst in a bank group."},
    {"tCCD_L_WR", &DramConfig::tCCD_L_WR, "tCCD_L", "The same between writes."},
    {"tRRD_S", &DramConfig::tRRD_S, nullptr, "ACT to ACT across bank groups."},
    {"tRRD_L", &DramConfig::tRRD_L, "tRRD_S", "ACT to ACT in a bank group."},
    {"tFAW", &DramConfig::tFAW, "0 cycles", "The least time that holds five ACTs of a rank."},
    {"t32AW", &DramConfig::t32AW, "0 cycles", "The same for 33."},
    {"tWTR_S", &DramConfig::tWTR_S, nullptr, "A write's last data to READ, across bank groups."},
    {"tWTR_L", &DramConfig::tWTR_L, "tWTR_S", "The same in a bank group."},
    {"tWR", &DramConfig::tWR, nullptr, "A write's last data to PRE."},
    {"tRTP", &DramConfig::tRTP, nullptr, "READ to PRE."},
    {"tRTRS", &DramConfig::tRTRS, "1 cycle",
     "The bus's rest between ranks, and from read to write."},
    {"tRTW", &DramConfig::tRTW, "0 cycles",
     "READ to WRITE, if that is longer than tRTRS makes it."},
    {"tPPD", &DramConfig::tPPD, "0 cycles", "PRE to PRE in a rank."},
    {"tRFC", &DramConfig::tRFC, nullptr, "An all-bank refresh."},
    {"tRFC_PB", &DramConfig::tRFC_PB, "tRFC / 2", "A per-bank refresh."},
    {"tRREFD", &DramConfig::tRREFD, "0 cycles",
     "A per-bank refresh to an ACT or a refresh of another bank."},
    {"tPBR2PBR", &DramConfig::tPBR2PBR, "0 cycles", "A per-bank refresh to the next in a rank."},
    {"tREFI", &DramConfig::tREFI, nullptr, "Between two refreshes of a bank."},
    {"write_timeout", &DramConfig::write_timeout, "1 us",
     "Writes drain once one has waited this long."},
}};

std::vector<std::string> read_address_order(const Node& node) {
  std::vector<std::string> order;
  for (const std::string& text : node.values()) {
    std::ranges::copy(split(text, " ,\t"), std::back_inserter(order));
  }
  return order;
}

Schema<DramConfig> dram_schema() {
  using C = DramConfig;
  using accepts::count;
  Schema<C> schema;
  schema.required("clock", &DramConfig::clock, accepts::clock(), "The command clock, or tCK.")
      .optional("channels", &DramConfig::channels, count(1, 4096), "1",
                "Channels or pseudo-channels, each with a controller of its own.")
      .required("bus_width", &DramConfig::bus_width, accepts::bytes(1, 1 * KiB),
                "A channel's data bus.")
      .required("burst_length", &DramConfig::burst_length, count(1, 256), "Transfers in a burst.")
      .derived("burst_cycles", &DramConfig::burst_cycles, count(1, 256), "burst_length / 2",
               "Cycles for which a burst holds the bus.")
      .optional("ranks", &DramConfig::ranks, count(1, max_ranks), "1",
                "Ranks, or stack IDs, on a channel.")
      .optional("ranks_are_stack_ids", &DramConfig::ranks_are_stack_ids, accepts::flag(), "false",
                "The timings of a rank hold across all ranks, as for HBM's stack IDs.")
      .optional("bank_groups", &DramConfig::bank_groups, count(1, 64), "1",
                "Bank groups in a rank.")
      .required("banks_per_group", &DramConfig::banks_per_group, count(1, 64), "Banks in a group.")
      .required("rows", &DramConfig::rows, count(1, Count{1} << 24), "Rows in a bank.")
      .required("row_size", &DramConfig::row_size, accepts::bytes(1, 1 * MiB),
                "A row, across the rank.")
      .optional("dual_command_bus", &DramConfig::dual_command_bus, accepts::flag(), "false",
                "A row command and a column command may share a cycle, as in HBM.");
  for (const TimingKey& key : timing_keys) {
    if (key.fallback == nullptr) {
      schema.required(key.name, key.field, accepts::delay(), key.doc);
    } else if (*key.fallback == 't') {
      schema.derived(key.name, key.field, accepts::delay(), key.fallback, key.doc);
    } else {
      schema.optional(key.name, key.field, accepts::delay(), key.fallback, key.doc);
    }
  }
  return schema
      .optional("scheduler", &DramConfig::scheduler,
                accepts::choice<Scheduler>({"fr_fcfs", "fcfs"}), "fr_fcfs",
                "Whether ready commands and row hits may overtake older requests.")
      .optional("bank_order", &DramConfig::bank_order,
                accepts::choice<BankOrder>({"oldest_first", "round_robin"}), "oldest_first",
                "Which goes first of the banks that are ready in the same cycle.")
      .optional("page_policy", &DramConfig::page_policy,
                accepts::choice<PagePolicy>({"open", "closed"}), "open",
                "Whether a row stays open after an access.")
      .optional("refresh", &DramConfig::refresh,
                accepts::choice<RefreshMode>({"all_bank", "per_bank", "none"}), "all_bank",
                "Whether a refresh stops a whole rank or one bank.")
      .optional("read_queue", &DramConfig::read_queue, count(1, 4096), "32",
                "Reads that wait for a bank's queue.")
      .optional("write_buffer", &DramConfig::write_buffer, count(1, 4096), "32",
                "Writes that wait for a drain. A full buffer starts one.")
      .optional("bank_queue", &DramConfig::bank_queue, count(1, 64), "8",
                "Entries of each bank among which the scheduler picks.")
      .optional("longest_run", &DramConfig::longest_run, count(1, 1024), "32",
                "Adjacent bursts of one request that one queue entry may hold.")
      .optional("row_hit_limit", &DramConfig::row_hit_limit, count(1, 1'000'000), "4",
                "Bursts after which a row may be closed although hits on it still wait.")
      .optional("overtake_limit", &DramConfig::overtake_limit, count(0, 1'000'000), "16",
                "With oldest_first: later runs that may pass one that waits for the bus to turn.")
      .optional("write_drain_threshold", &DramConfig::write_drain_threshold, count(0, 4096), "8",
                "More writes than this drain as soon as the banks' queues are empty.")
      .optional("address_map", &DramConfig::address_order,
                Accepts<std::vector<std::string>>{"a list of fields", read_address_order},
                "column channel bank_group bank rank row",
                "The fields from the lowest up. column:4 takes four columns and leaves the rest.")
      .optional("address_hash", &DramConfig::address_hash, accepts::flag(), "false",
                "Mixes higher fields into the channel and the bank, to spread strides.");
}

void resolve_timings(DramConfig& config, const Node& keys) {
  for (const TimingKey& key : timing_keys) {
    Delay& delay = config.*key.field;
    delay = {config.clock.cycles(delay)};
    if (delay.cycles > longest_timing)
      reject(keys, key.name, "is out of range: at most 1e8 cycles");
  }
  const auto derive = [&](const char* key, Delay& delay, Cycles value) {
    if (keys.find(key) == nullptr) delay.cycles = value;
  };
  derive("tRCD_WR", config.tRCD_WR, config.tRCD.cycles);
  derive("tRC", config.tRC, config.tRAS.cycles + config.tRP.cycles);
  derive("tCCD_L", config.tCCD_L, config.tCCD_S.cycles);
  derive("tCCD_L_WR", config.tCCD_L_WR, config.tCCD_L.cycles);
  derive("tRRD_L", config.tRRD_L, config.tRRD_S.cycles);
  derive("tWTR_L", config.tWTR_L, config.tWTR_S.cycles);
  derive("tRFC_PB", config.tRFC_PB, ceil_div(config.tRFC.cycles, 2));
  if (config.burst_cycles == 0) config.burst_cycles = ceil_div(config.burst_length, 2);
}

void check_geometry(const DramConfig& config, const Node& keys) {
  if (config.row_size % config.burst_bytes() != 0) {
    reject(keys, "row_size",
           fmt::format("must be a multiple of a burst, which is {} B", config.burst_bytes()));
  }
  if (config.banks_per_rank() > 64) {
    reject(keys, "banks_per_group", "bank_groups * banks_per_group may be at most 64");
  }
  if (config.long_spacing(false) > 1024 * config.short_spacing())
    reject(keys, "tCCD_L", "is over 1024 times tCCD_S");
  if (config.long_spacing(true) > 1024 * config.short_spacing())
    reject(keys, "tCCD_L_WR", "is over 1024 times tCCD_S");
  if (config.refresh == RefreshMode::none) return;
  // Between two refreshes a bank must have time to close, rest, open a row and serve it.
  const Cycles row_cycle = std::max(config.tRC.cycles, config.tRAS.cycles + config.tRP.cycles);
  const Cycles closing = config.banks_per_rank() * std::max<Cycles>(1, config.tPPD.cycles);
  const bool per_bank = config.refresh == RefreshMode::per_bank;
  // An ACT must also fit between two per-bank refreshes.
  const Cycles bank_spacing = std::max(config.tRRD_L.cycles, config.tRREFD.cycles) +
                              config.tRRD_L.cycles + config.tFAW.cycles / 2 + 2;
  const Cycles bank_round =
      config.banks_per_rank() *
      std::max(config.ranks * bank_spacing,
               (config.ranks_are_stack_ids ? config.ranks : 1) * config.tPBR2PBR.cycles);
  const Cycles minimum = std::max((per_bank ? config.tRFC_PB : config.tRFC).cycles + row_cycle +
                                      closing + std::max(config.tRCD.cycles, config.tRCD_WR.cycles),
                                  per_bank ? bank_round : config.ranks * (row_cycle + closing));
  if (config.tREFI.cycles <= minimum) {
    reject(keys, "tREFI",
           fmt::format("{} cycles leave no time between refreshes; with these timings it "
                       "must be over {}",
                       config.tREFI.cycles, minimum));
  }
}

/// A device's file lists the timings of every refresh mode, so keys from such a file get no
/// warning.
std::vector<std::string> unused_refresh_keys(const DramConfig& config, const Node& keys) {
  std::vector<std::string> warnings;
  if (config.refresh == RefreshMode::per_bank) return warnings;
  for (const char* name : {"tRFC_PB", "tRREFD", "tPBR2PBR"}) {
    const Node* key = keys.find(name);
    const auto lies_beside = [&](const TimingKey& timing) {
      return timing.fallback == nullptr &&
             keys.find(timing.name)->where.source == key->where.source;
    };
    if (key == nullptr || std::ranges::any_of(timing_keys, lies_beside)) continue;
    warnings.push_back(fmt::format("{}: {}.{} has no effect, since refresh is not per_bank",
                                   key->where.text(), keys.key, name));
  }
  return warnings;
}

void complete_dram(DramConfig& config, const Node& keys, Configured& result) {
  resolve_timings(config, keys);
  check_geometry(config, keys);
  result.warnings = unused_refresh_keys(config, keys);
  const DramCoordinates sizes{{config.row_size / config.burst_bytes(), config.channels,
                               config.ranks, config.bank_groups, config.banks_per_group,
                               config.rows}};
  try {
    config.address_map = AddressMap(config.address_order, sizes, config.address_hash);
  } catch (const ValueError& error) {
    reject(keys, "address_map", error.what());
  }
  const Clock& clock = result.clock = config.clock;
  // Writes to different ranks need no gap but the burst itself.
  const Cycles spacing = config.ranks > 1 ? std::min(config.short_spacing(), config.burst_cycles)
                                          : config.short_spacing();
  result.can.capacity =
      product(config.channels, config.ranks, config.banks_per_rank(), config.rows, config.row_size);
  result.can.bytes_per_second =
      real(config.channels * config.burst_bytes()) / real(spacing) * clock.hertz();
  result.can.access_bytes = config.burst_bytes();
  const Cycles per_row =
      std::max({config.tRRD_S.cycles, config.tFAW.cycles / 4,
                2 * config.tRC.cycles / (config.banks_per_rank() * config.ranks)});
  result.can.efficient_bytes = ceil_div(per_row, spacing) * config.burst_bytes();
  result.can.latency = clock.edge(config.tRP.cycles + config.tRCD.cycles + config.CL.cycles +
                                  config.longest_run * config.long_spacing(false));
  const Cycles row_cycles = config.row_size / config.burst_bytes() * config.long_spacing(false);
  const Cycles row_to_row = std::max(
      config.tRC.cycles, row_cycles + config.tRTP.cycles + config.tRP.cycles + config.tRCD.cycles);
  result.can.bank_access = {config.channels, config.banks_per_rank(),
                            real(config.row_size) / real(row_cycles) * clock.hertz(),
                            real(config.row_size) / real(row_to_row) * clock.hertz()};
  result.can.refresh_period =
      clock.edge(config.refresh == RefreshMode::none ? 0 : config.tREFI.cycles);
}

double row_hit_rate(std::span<const Count> counters) {
  return share(real(counters[dram_counter::row_hits]),
               real(counters[dram_counter::read_bursts] + counters[dram_counter::write_bursts]));
}

}  // namespace

ComponentType dram_type() {
  const Schema<DramConfig> schema = dram_schema();
  return {.name = "dram",
          .role = Role::memory,
          .summary = "DRAM or HBM channels and their controllers, command by command.",
          .default_part = "hbm2e",
          .parameters = schema.parameters(),
          .counters = {{"read_bytes", Growth::reads, "Bytes in read bursts."},
                       {"write_bytes", Growth::writes, "Bytes in write bursts."},
                       {"read_bursts", Growth::reads, "READ commands."},
                       {"write_bursts", Growth::writes, "WRITE commands."},
                       {"row_hits", Growth::traffic,
                        "Bursts that were not the first since their row opened."},
                       {"activates", Growth::traffic, "ACT commands."},
                       {"precharges", Growth::traffic, "Rows closed."},
                       {"refreshes", Growth::time, "Refresh commands, all-bank or per-bank."},
                       {"joined_requests", Growth::traffic,
                        "Single bursts served by a pending one to the same address."},
                       {"open_cycles", Growth::time,
                        "Cycles in which a rank had a row open, over all ranks."},
                       {"bank_bytes", Growth::bank_reads,
                        "Bytes that units in the memory read from its banks."}},
          .ratios = {{"row_hit_rate", row_hit_rate, "row_hits over all bursts."}},
          .configure = configure_with(schema, complete_dram),
          .pricing = dram_costs()};
}

}  // namespace xsim
