#include "sim/chip/kernel_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "components/link/link.hpp"
#include "components/scratchpad/scratchpad.hpp"

namespace xsim {
namespace {

template <class Visit>
void for_each_unit(const Sequencer& core, Visit visit) {
  const auto& kinds = core.units().kinds;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (std::size_t piece = 0; piece < kinds[kind].size(); ++piece)
      visit(*kinds[kind][piece], kind, piece);
  }
}

Cycles call_cycles(const Machine& machine, const Kernel& kernel) {
  Cycles cycles = 0;
  for (const Statement& statement : kernel.body.statements) {
    if (!statement.is_array_matmul()) continue;
    const Component* array = machine.array_for(kernel.buffers[statement.operands[1].buffer].dtype);
    cycles = std::max(cycles, machine.clock.cycles(array->can.call_cost));
  }
  return cycles;
}

}  // namespace

Cycles memory_period_of(const Machine& machine) {
  constexpr Cycles minimum = 2000;
  const Cycles refresh = machine.clock.cycle_at(machine.main_memory().can.refresh_period);
  return refresh > 0 ? round_up(minimum, refresh) : 2 * minimum;
}

Launch launch_of(const Machine& machine, const Trace& trace, const Statement& run,
                 std::vector<Count> arguments) {
  Launch launch{&trace.kernels[run.subject], std::move(arguments), &trace.source};
  launch.has_register_file = !machine.cores.empty() && machine.register_file() > 0;
  launch.has_accumulators = machine.find(Role::accumulators) != nullptr;
  return launch;
}

KernelRunner::KernelRunner(const Machine& machine, std::ostream* dram_log,
                           const ChipOverrides& overrides)
    : machine_(&machine),
      chip_(machine, dram_log, {}, overrides),
      dispatcher_(sc_core::sc_gen_unique_name("dispatcher"),
                  chip_.placement("the dispatcher", machine.clock), machine.can_multicast()) {
  for (const Core& core : machine.cores) {
    const Count index = std::ssize(cores_);
    CoreUnits units{&chip_.module<DmaEngine>(machine.dma(), index), {}, machine.engine_of};
    for (const std::size_t unit : machine.unit_kinds) {
      std::vector<ComputeUnit*>& kind = units.kinds.emplace_back();
      for (const Count i : core.units_of(units.kinds.size() - 1))
        kind.push_back(&chip_.module<ComputeUnit>(machine.components[unit], i));
    }
    units.array_of = machine.array_of;
    units.kind_in_memory = machine.kind_in_memory.value_or(0);
    if (const Component* sums = machine.find(Role::accumulators))
      units.accumulators = &chip_.module<AccumulatorMemory>(*sums, index).banks();
    if (const Component* link = machine.find(Role::link))
      units.link = &chip_.module<Link>(*link, 0);
    cores_.push_back(std::make_unique<Sequencer>(
        sc_core::sc_gen_unique_name("core"),
        chip_.placement(fmt::format("core {}", index), machine.clock), index, std::move(units),
        machine.command_window, machine.clock.cycles(machine.stack.host.block_overhead),
        dispatcher_));
  }
  counters_ = chip_.counters(Time{0});
}

void KernelRunner::on_heartbeat(std::function<void(Cycles)> heartbeat) {
  dispatcher_.heartbeat = [this, heartbeat = std::move(heartbeat)] {
    heartbeat(dispatcher_.now() - counted_until_);
  };
}

std::vector<Sequencer*> KernelRunner::cores_for(const Launch& launch) const {
  std::vector<Sequencer*> cores;
  for (const std::size_t index : cores_able_to_run(*machine_, launch))
    cores.push_back(cores_[index].get());
  return cores;
}

Tally KernelRunner::run(const Launch& launch) {
  GridSource source(launch, std::ssize(cores_));
  return run(launch, source, [](std::vector<UnitLedger>&, Cycles) {});
}

Tally KernelRunner::run(const Launch& launch, CommandSource& source,
                        const std::function<void(std::vector<UnitLedger>&, Cycles)>& stretch) {
  last_grid_ = grid_of(launch, source);
  const Cycles start = now_;
  dispatcher_.launch(last_grid_);
  run_to_pause(launch);
  std::vector<UnitLedger> units = ledgers(last_grid_);
  stretch(units, now_ - start);
  Tally tally = close(last_grid_, units);
  tally.counters = take_counters();
  return tally;
}

Cycles KernelRunner::host_cycles(const Launch& launch) const {
  const Host& host = machine_->stack.host;
  return machine_->clock.cycles(host.launch_overhead) +
         (launch.blocks() > 1 ? machine_->clock.cycles(host.fork_join) : 0);
}

Grid KernelRunner::grid_of(const Launch& launch, CommandSource& source) const {
  const Kernel& kernel = *launch.kernel;
  std::vector<Sequencer*> cores = cores_for(launch);
  const Cycles launch_cycles = host_cycles(launch) + call_cycles(*machine_, kernel);
  return {&launch,
          &source,
          std::move(cores),
          room_of_block(*machine_, kernel),
          launch_cycles,
          now_ + launch_cycles,
          false,
          !kernel.uses_link()};
}

void KernelRunner::run_to_pause(const Launch& oldest) {
  chip_.run();
  if (!dispatcher_.take_pause()) {
    std::vector<std::string> lines;
    for (const auto& core : cores_) core->explain_waits(lines);
    chip_.report_stuck({*oldest.source, oldest.kernel->line}, std::move(lines));
  }
  now_ = dispatcher_.now();
}

Cycles KernelRunner::prefetch_cycles(const Grid& grid) const {
  Cycles longest = 0;
  for (const Sequencer* core : grid.cores)
    longest = std::max(longest, core->account_of(grid).prefetch_cycles);
  return longest;
}

std::vector<UnitLedger> KernelRunner::ledgers(const Grid& grid) const {
  std::vector<UnitLedger> result;
  for (const auto& core : cores_) {
    const CoreAccount& account = core->account_of(grid);
    const Cycles idle =
        now_ - account.last_end + std::llround(grid.clock.left_out() - account.left_out_until_end);
    const double message_share =
        share(real(account.messages.until(now_)), real(account.last_end - grid.began_at));
    for_each_unit(*core, [&](ComputeUnit& unit, std::size_t kind, std::size_t piece) {
      result.push_back({&unit, kind,
                        unit.ledger(account.last_end, account.last_cause, grid.account),
                        static_cast<std::size_t>(&core - cores_.data()), piece});
      CyclesByCause& spent = result.back().spent;
      spent[Cause::idle] += idle;
      // Stalls are charged to the link in proportion to the time with a message in flight.
      for (const Cause cause : {Cause::memory, Cause::other_unit}) {
        const Cycles moved = std::llround(real(spent[cause]) * message_share);
        spent[cause] -= moved;
        spent[Cause::link] += moved;
      }
    });
  }
  return result;
}

/// The unit that computed longest stands for the launch.
Tally KernelRunner::close(const Grid& grid, const std::vector<UnitLedger>& ledgers) {
  Tally tally;
  const bool prefer_arrays = grid.launch->kernel->uses_array();
  tally.cycles =
      std::ranges::max_element(ledgers, {}, [&](const UnitLedger& ledger) {
        return std::tuple{ledger.spent.compute() + ledger.spent[Cause::dependency],
                          -ledger.spent[Cause::idle], (ledger.kind == 0) == prefer_arrays};
      })->spent;
  tally.host_cycles = host_cycles(*grid.launch);
  tally.simulated_cycles = grid.launch_cycles + now_ - grid.began_at - tally.host_cycles;
  for (const Sequencer* core : grid.cores)
    tally.transfer_cycles =
        std::max(tally.transfer_cycles, core->account_of(grid).transfers.until(now_));
  for (const UnitLedger& ledger : ledgers) ledger.unit->close_kernel(ledger.spent);
  dispatcher_.retire(grid);
  return tally;
}

std::vector<std::vector<Count>> KernelRunner::take_counters() {
  counted_until_ = now_;
  std::vector<std::vector<Count>> gained =
      std::exchange(counters_, chip_.counters(dispatcher_.time()));
  for (std::size_t component = 0; component < counters_.size(); ++component) {
    std::vector<Count>& values = gained[component];
    std::ranges::transform(counters_[component], values, values.begin(), std::minus());
  }
  return gained;
}

std::optional<double> KernelRunner::mean_read_latency_s() const {
  Count reads = 0;
  double total_s = 0;
  for (const auto& core : cores_) {
    const auto [count, time_s] = core->units().dma->read_latency();
    reads += count;
    total_s += time_s;
  }
  return reads > 0 ? std::optional(total_s / real(reads)) : std::nullopt;
}

}  // namespace xsim
