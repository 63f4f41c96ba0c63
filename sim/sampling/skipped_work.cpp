#include "sim/sampling/skipped_work.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

SkippedWork::SkippedWork(const Machine& machine, const Launch& launch, const CoreUnits& units,
                         CacheWarmer& warmer)
    : machine_(machine),
      units_(units),
      warmer_(warmer),
      last_works_(launch.kernel->body.statements.size()),
      transfers_(2 * last_works_.size()),
      has_skipped_(machine.cores.size()) {}

SkippedWork::UnitWork* SkippedWork::unit_work(const Command& command) {
  if (command.verb != Verb::matmul && command.verb != Verb::vector) return nullptr;
  Count bytes = 0;
  for (const TileUse& tile : command.tiles()) bytes += tile.in_registers ? 0 : tile.moved_bytes();
  const bool is_matmul = command.verb == Verb::matmul;
  const Shape shape{static_cast<Count>(command.site),
                    command.padded.m,
                    command.padded.n,
                    command.padded.k,
                    bytes,
                    is_matmul ? (command.resumes ? 1 : 0) + (command.transposed ? 2 : 0) : 0};
  auto*& last = last_works_[command.site];
  if (last != nullptr && last->first == shape) return &last->second;
  const auto [entry, is_new] = unit_works_.try_emplace(shape);
  last = &*entry;
  UnitWork& work = entry->second;
  if (!is_new) return &work;
  const std::vector<ComputeUnit*>& units = units_.serving(command);
  work.kind = units_.kind_of(command);
  work.counters.resize(units.front()->counters().size());
  work.times.resize(has_skipped_.size());
  for (Count piece = 0; piece < std::ssize(units); ++piece) {
    work.pieces.push_back(
        units.front()->take(command, piece, std::ssize(units), work.counters).occupancy);
    work.cycles = std::max(work.cycles, work.pieces.back().interval);
  }
  return &work;
}

void SkippedWork::add(const Command& command, UnitWork* work, std::size_t core, bool is_copy,
                      double times) {
  has_skipped_[core] = true;
  if (work != nullptr) {
    work->times[core] += times;
  } else if (command.is_message()) {
    message_bytes_ += real(command.bytes()) * times;
  } else if (is_copy) {
    copied_bytes_ += real(command.bytes()) * times;
  } else if (command.is_transfer()) {
    (command.verb == Verb::load ? flow_.reads : flow_.writes) += real(command.bytes()) * times;
    transfers_of(command).bytes += real(command.bytes()) * times;
  }
}

void SkippedWork::skip(const Command& command, UnitWork* work, std::size_t core, bool is_copy) {
  add(command, work, core, is_copy, command.weight);
  if (!command.is_transfer() || is_copy || !warmer_.is_complete()) return;
  Transfers& transfers = transfers_of(command);
  transfers.warmed_bytes += real(command.bytes());
  transfers.counters.resize(warmer_.counters());
  warmer_.pass(command, core, transfers.counters);
}

Flow SkippedWork::warmed_flow() const {
  Flow flow;
  for (const Transfers& transfers : transfers_) {
    if (transfers.counters.empty()) continue;
    const Flow own = warmer_.memory_flow(transfers.counters);
    flow = {flow.reads + own.reads, flow.writes + own.writes};
  }
  return flow;
}

void SkippedWork::stretch(std::vector<UnitLedger>& ledgers, Cycles simulated,
                          double skipped) const {
  Cycles total = checked_add(simulated, rounded(skipped));
  for (UnitLedger& ledger : ledgers) {
    std::array<double, 3> added{};
    for (const auto& [shape, work] : unit_works_) {
      if (work.kind != ledger.kind || ledger.piece >= work.pieces.size()) continue;
      const Occupancy& piece = work.pieces[ledger.piece];
      added[0] += work.times[ledger.core] * real(piece.busy);
      added[1] += work.times[ledger.core] * real(piece.stalled);
      added[2] += work.times[ledger.core] * real(piece.interval - piece.busy - piece.stalled);
    }
    ledger.spent[Cause::busy] += rounded(added[0]);
    ledger.spent[Cause::dependency] += rounded(added[1]);
    ledger.spent[Cause::fill_drain] += rounded(added[2]);
    total = std::max(total, own_cycles(ledger.spent));
  }
  for (UnitLedger& ledger : ledgers) {
    if (!has_skipped_[ledger.core]) ledger.spent[Cause::idle] += total - simulated;
    fit_waits(ledger.spent, total);
  }
}

void SkippedWork::add_unit_counters(Tally& tally) const {
  for (const Component& unit : machine_.components) {
    if (unit.role() > Role::vector_unit) continue;
    std::vector<Count>& values = tally.counters[&unit - machine_.components.data()];
    std::vector<double> sums(values.size());
    for (const auto& [shape, work] : unit_works_) {
      if (work.kind != kind_of_unit(machine_, unit)) continue;
      const double times = std::accumulate(work.times.begin(), work.times.end(), 0.0);
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += times * real(work.counters[i]);
    }
    for (std::size_t i = 0; i < sums.size(); ++i)
      values[i] = checked_add(values[i], rounded(sums[i]));
  }
}

std::vector<double> SkippedWork::functional_counters() const {
  double explained = 0;
  for (const Transfers& transfers : transfers_)
    explained += transfers.warmed_bytes > 0 ? transfers.bytes : 0;
  if (explained == 0) return {};
  std::vector<double> sums(warmer_.counters());
  for (const Transfers& transfers : transfers_) {
    const double scale =
        share(transfers.bytes, transfers.warmed_bytes) * (flow_.reads + flow_.writes) / explained;
    for (std::size_t i = 0; i < transfers.counters.size(); ++i)
      sums[i] += scale * real(transfers.counters[i]);
  }
  warmer_.add_write_backs(written_back_, sums);
  return sums;
}

void SkippedWork::add_counters(Tally& tally, const SliceSample& slices) const {
  add_unit_counters(tally);
  extend_levels(machine_, slices,
                {flow_, copied_bytes_, message_bytes_, functional_counters(), warmer_.bypassed()},
                tally);
}

}  // namespace xsim
