#include "tests/models/timing_checker.hpp"

#include <algorithm>

namespace xsim::test {
namespace {

/// Keeps the first rule that is broken.
class Rules {
 public:
  explicit Rules(Cycles now) : now_(now) {}
  void require(const char* name, bool holds) {
    if (!holds && broken_ == nullptr) broken_ = name;
  }
  void gap(const char* name, Cycles since, Cycles minimum) {
    require(name, now_ - since >= minimum);
  }
  [[nodiscard]] const char* broken() const { return broken_; }

 private:
  Cycles now_;
  const char* broken_ = nullptr;
};

bool opens(const LoggedCommand& command) {
  return command.name == "ACT" || command.name == "REFPB";
}

}  // namespace

TimingChecker::TimingChecker(const DramConfig& config)
    : config_(&config), activates_(config.ranks, std::deque<Cycles>(32, long_ago)) {
  for (Count rank = 0; rank < config.ranks; ++rank) {
    for (Count group = 0; group < config.bank_groups; ++group) {
      for (Count bank = 0; bank < config.banks_per_group; ++bank)
        banks_.push_back({rank, group, bank});
    }
  }
}

bool TimingChecker::is_target(const LoggedCommand& command, const Bank& bank) {
  return bank.rank == command.rank &&
         (command.name == "REF" || (bank.group == command.group && bank.index == command.bank));
}

const char* TimingChecker::broken_in_bank(const LoggedCommand& command, const Bank& bank) const {
  const DramConfig& t = *config_;
  Rules rules(command.cycle);
  // The standards let a controller fall at most eight refreshes behind.
  const Cycles refreshed = std::max({Cycles{0}, bank.refresh, bank.bank_refresh});
  rules.require("tREFI",
                t.refresh == RefreshMode::none || command.cycle - refreshed <= 9 * t.tREFI.cycles);
  if (command.is_burst()) {
    rules.require("the row is not open", bank.open_row == command.row);
    if (command.is_read()) rules.gap("tRCD", bank.activate, t.tRCD.cycles);
    if (command.is_write()) rules.gap("tRCD_WR", bank.activate, t.tRCD_WR.cycles);
  } else if (command.name == "PRE") {
    rules.require("the bank is closed already", bank.open_row >= 0);
    rules.gap("tRAS", bank.activate, t.tRAS.cycles);
    rules.gap("tRTP", bank.read, t.tRTP.cycles);
    rules.gap("tWR", bank.write, t.CWL.cycles + t.burst_cycles + t.tWR.cycles);
  } else {
    rules.require("the bank is open", bank.open_row < 0);
    rules.gap("tRP", bank.close, t.tRP.cycles);
    rules.gap("tRC", bank.activate, t.tRC.cycles);
    rules.gap("tRFC", bank.refresh, t.tRFC.cycles);
    rules.gap("tRFC_PB", bank.bank_refresh, t.tRFC_PB.cycles);
  }
  return rules.broken();
}

const char* TimingChecker::broken_between(const LoggedCommand& command, const Bank& other) const {
  const DramConfig& t = *config_;
  const Cycles burst = t.burst_cycles;
  const bool same_rank = other.rank == command.rank;
  const bool same_group = same_rank && other.group == command.group;
  const bool shares_rules = same_rank || t.ranks_are_stack_ids;
  Rules rules(command.cycle);
  if (command.is_burst()) {
    const Cycles alike = command.is_read() ? other.read : other.write;
    rules.gap("the data bus", alike, burst);
    if (same_rank) rules.gap("tCCD_S", alike, t.tCCD_S.cycles);
  }
  if (command.is_read()) {
    const Cycles written = other.write + t.CWL.cycles + burst;
    if (same_group) rules.gap("tCCD_L", other.read, t.tCCD_L.cycles);
    if (same_group) rules.gap("tWTR_L", written, t.tWTR_L.cycles);
    if (shares_rules) rules.gap("tWTR_S", written, t.tWTR_S.cycles);
    if (!same_rank)
      rules.gap("tRTRS", std::max(other.read + burst, written - t.CL.cycles), t.tRTRS.cycles);
  } else if (command.is_write()) {
    if (same_group) rules.gap("tCCD_L_WR", other.write, t.tCCD_L_WR.cycles);
    rules.gap("tRTRS", other.read + t.CL.cycles + burst - t.CWL.cycles, t.tRTRS.cycles);
    rules.gap("tRTW", other.read, t.tRTW.cycles);
  } else if (shares_rules && opens(command)) {
    const Cycles opened = std::max(other.activate, other.bank_refresh);
    if (same_group) rules.gap("tRRD_L", opened, t.tRRD_L.cycles);
    rules.gap("tRRD_S", opened, t.tRRD_S.cycles);
    rules.gap("tRREFD", other.bank_refresh, t.tRREFD.cycles);
    if (command.name == "REFPB") rules.gap("tPBR2PBR", other.bank_refresh, t.tPBR2PBR.cycles);
  } else if (shares_rules && command.name == "PRE") {
    rules.gap("tPPD", other.precharge, t.tPPD.cycles);
  }
  return rules.broken();
}

const char* TimingChecker::broken_rule(const LoggedCommand& command) const {
  for (const Bank& bank : banks_) {
    const char* broken = is_target(command, bank) ? broken_in_bank(command, bank) : nullptr;
    if (broken == nullptr) broken = broken_between(command, bank);
    if (broken != nullptr) return broken;
  }
  Rules rules(command.cycle);
  const std::size_t bus = command.is_burst() ? 1 : 0;
  rules.gap("the command bus", last_command_.at(bus), 1);
  rules.gap("the command bus", last_command_.at(1 - bus), config_->dual_command_bus ? 0 : 1);
  if (opens(command)) {
    rules.gap("tFAW", activates_.at(window_of(command))[3], config_->tFAW.cycles);
    rules.gap("t32AW", activates_.at(window_of(command))[31], config_->t32AW.cycles);
  }
  return rules.broken();
}

void TimingChecker::record(const LoggedCommand& command) {
  const DramConfig& t = *config_;
  last_command_.at(command.is_burst() ? 1 : 0) = command.cycle;
  if (opens(command)) {
    activates_.at(window_of(command)).push_front(command.cycle);
    activates_.at(window_of(command)).pop_back();
  }
  for (Bank& bank : banks_) {
    if (!is_target(command, bank)) continue;
    if (command.is_read()) bank.read = command.cycle;
    if (command.is_write()) bank.write = command.cycle;
    if (command.name == "REF") bank.refresh = command.cycle;
    if (command.name == "REFPB") bank.bank_refresh = command.cycle;
    if (command.name == "ACT") {
      bank.activate = command.cycle;
      bank.open_row = command.row;
    } else if (command.name == "PRE") {
      bank.close = bank.precharge = command.cycle;
      bank.open_row = -1;
    } else if (command.name == "RDA" || command.name == "WRA") {
      bank.close = std::max({bank.activate + t.tRAS.cycles, bank.read + t.tRTP.cycles,
                             bank.write + t.CWL.cycles + t.burst_cycles + t.tWR.cycles});
      bank.open_row = -1;
    }
  }
}

LogVerdict check_command_log(const DramConfig& config, std::istream& log) {
  LogVerdict verdict;
  std::map<Count, TimingChecker> channels;
  std::string line;
  std::getline(log, line);
  while (std::getline(log, line)) {
    std::array<std::string, 8> cells;
    std::size_t cell = 0;
    for (const char letter : line) {
      if (letter == ',') {
        ++cell;
      } else {
        cells.at(cell) += letter;
      }
    }
    const auto number = [&](std::size_t i) {
      return cells.at(i).empty() ? -1 : Count{std::stoll(cells.at(i))};
    };
    const LoggedCommand command{number(0), cells[2], number(3), number(4), number(5), number(6)};
    TimingChecker& checker = channels.try_emplace(number(1), config).first->second;
    if (const char* rule = checker.broken_rule(command)) {
      verdict.violation = std::string(rule) + " at " + line;
      break;
    }
    checker.record(command);
    ++verdict.commands[command.name];
  }
  return verdict;
}

}  // namespace xsim::test
