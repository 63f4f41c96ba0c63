#include <algorithm>

#include "components/dram/dram_config.hpp"
#include "components/player/player.hpp"
#include "sim/chip/chip.hpp"
#include "sim/chip/limiter.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/runtime/components.hpp"
#include "sim/runtime/overlap.hpp"
#include "sim/runtime/simulator.hpp"
#include "sim/runtime/totals.hpp"
#include "sim/runtime/trace_runner.hpp"

namespace xsim {
namespace {

/// A trace does not say what is useful or compulsory, so its work is what its commands do.
Work work_in(const Tally& tally, const Machine& machine) {
  const Count macs = tally.counter(machine, Role::matrix_unit, "macs") +
                     tally.counter(machine, Role::vector_unit, "macs");
  const Count copies = machine.can_multicast()
                           ? tally.counter(machine, machine.first_level(), "multicast_bytes")
                           : 0;
  return {macs, macs > 0 ? 0 : tally.counter(machine, Role::vector_unit, "flops"),
          tally.counter(machine, machine.dma(), "load_bytes") - copies,
          tally.counter(machine, machine.dma(), "store_bytes")};
}

/// The fastest dtype that any matmul uses, so that the roofline stays a lower bound.
/// For each store, the work's bytes less those that the other stores counted. Their counts include
/// whole bursts, so this is a lower bound.
std::vector<Work> work_by_store(const Tally& tally, const Machine& machine, const Work& work) {
  std::vector<Work> by_store(machine.stores.size(), work);
  for (std::size_t store = 0; store < by_store.size(); ++store) {
    for (std::size_t other = 0; other < by_store.size(); ++other) {
      if (other == store) continue;
      for (const auto& [bytes, name] :
           {std::pair(&Work::read_bytes, "read_bytes"), {&Work::write_bytes, "write_bytes"}}) {
        Count& own = by_store[store].*bytes;
        own = std::max<Count>(0, own - tally.counter(machine, machine.store(other), name));
      }
    }
  }
  return by_store;
}

Dtype fastest_dtype(const Trace& trace, const Machine& machine) {
  std::optional<Dtype> fastest;
  for (const Kernel& kernel : trace.kernels) {
    for (const Statement& statement : kernel.body.statements) {
      if (statement.verb != Verb::matmul) continue;
      const Dtype stored = kernel.buffers[statement.operands[1].buffer].dtype;
      const Dtype dtype = path_for(machine, stored).dtype == stored ? stored : unpacked(stored);
      if (!fastest || peak_flops(machine, dtype, dtype) > peak_flops(machine, *fastest, *fastest))
        fastest = dtype;
    }
  }
  return fastest.value_or(Dtype::bf16);
}

void bound_without_order(const Machine& machine, RunResult& result) {
  Figures& total = result.total;
  for (double Figures::*bound : {&Figures::roofline_time_s, &Figures::compute_roof_s}) {
    total.*bound = 0;
    for (const OpResult& op : result.ops) total.*bound = std::max(total.*bound, op.figures.*bound);
  }
  if (machine.has_several_tiers()) return;
  double memory_s = 0;
  for (const OpResult& op : result.ops) memory_s += op.figures.memory_roof_s;
  total.roofline_time_s = std::max(total.roofline_time_s, memory_s);
}

Player::Sizes access_sizes(const Machine& machine) {
  Player::Sizes sizes{0, INT64_MAX};
  for (const Component* level : machine.memory_path()) {
    if (sizes.whole == 0 && level->role() != Role::interconnect)
      sizes.whole = level->can.access_bytes;
    if (level->role() == Role::cache)
      sizes.longest = std::min(sizes.longest, level->can.access_bytes);
  }
  return sizes;
}

/// Fetches go to a cache for instructions, or else skip the first cache.
const Component& instruction_entry(const Machine& machine) {
  for (const Component& component : machine.components) {
    if (component.can.holds_instructions) return component;
  }
  const Component& first = machine.first_level();
  return first.role() == Role::cache ? *machine.behind(first) : first;
}

/// An address vector names its bank itself, so the DRAM gets the plain map that `DramGeometry`
/// assumes.
DramGeometry use_plain_address_map(Machine& machine, const Location& trace) {
  Component& first = machine.components[&machine.first_level() - machine.components.data()];
  auto* dram = std::any_cast<DramConfig>(&first.config);
  if (dram == nullptr || first.count > 1) {
    throw InputError(trace,
                     "this trace of Ramulator 2 names banks and rows, so it needs a machine that "
                     "is one DRAM, such as memory/ddr4 or components/hbm3");
  }
  const Count bursts = dram->row_size / dram->burst_bytes();
  dram->address_map = AddressMap(
      {"column", "channel", "rank", "bank_group", "bank", "row"},
      {{bursts, dram->channels, dram->ranks, dram->bank_groups, dram->banks_per_group, dram->rows}},
      false);
  return {.channels = dram->channels,
          .ranks = dram->ranks,
          .bank_groups = dram->bank_groups,
          .banks_per_group = dram->banks_per_group,
          .rows = dram->rows,
          .columns = bursts * dram->burst_length,
          .burst_length = dram->burst_length,
          .burst_bytes = dram->burst_bytes(),
          .has_pseudo_channels = dram->dual_command_bus};
}

}  // namespace

RunResult Simulator::replay(const Trace& trace, const RunOptions& options) {
  static_cast<void>(machine_.require(Role::vector_unit));
  TraceRun traced = run_trace(machine_, trace, options, launches_, 0);
  const Dtype dtype = fastest_dtype(trace, machine_);
  RunResult result;
  result.machine = machine_.name;
  result.workload = trace.source;
  result.fidelity = options.fidelity;
  result.warnings = machine_.caveats;
  const auto rerun = [&](const Machine& slower, const RunOptions& own, LaunchMemo& memo) {
    return run_trace(slower, trace, own, memo, 0).tallies;
  };
  const std::optional<double> throttled_hz =
      machine_.throttles
          ? governor_.throttle(machine_, traced.tallies, true, options, rerun, result)
          : std::nullopt;
  Tally whole;
  located({trace.source}, "", [&] {
    for (std::size_t i = 0; i < trace.ops.size(); ++i) {
      OpResult& op = result.ops.emplace_back(
          OpResult{trace.ops[i].name, trace.ops[i].kind, traced.counts[i], {}, {}});
      const Work work = work_in(traced.tallies[i], machine_);
      add_work(op.figures, work,
               roof_of(machine_, work, {dtype, dtype, dtype}, {},
                       work_by_store(traced.tallies[i], machine_, work)),
               1);
      traced.tallies[i].fill_in(op.figures, machine_);
      op.limited_by = limiter_of(machine_, traced.tallies[i], op.figures.bottleneck);
      op.host_step_s = machine_.clock.seconds(traced.host_steps[i]);
      op.overlapped_s = machine_.clock.seconds(traced.tallies[i].hidden_cycles);
      op.throttled_hz = throttled_hz;
      op.phase_name = trace.ops[i].phase;
      whole.add(traced.tallies[i]);
    }
    add_up_ops(result);
    whole.remove_waits(machine_, subtract_overlap(machine_, result));
    // A trace's ops do not say which must wait for which, so no chain bounds them.
    if (result.overlapped_s > 0) bound_without_order(machine_, result);
  });
  if (traced.stray_line)
    result.warnings.push_back(Location{trace.source, *traced.stray_line}.text() +
                              ": the trace is for a machine with more memories or scratchpads, "
                              "so its tensors lie in other stores here");
  if (traced.stores.size() > traced.stores.count(0)) {
    std::vector<std::string> names;
    names.reserve(traced.stores.size());
    for (const std::size_t store : traced.stores) names.push_back(machine_.store(store).name);
    result.notes.push_back(
        fmt::format("by their addresses, the trace's tensors lie in {}", fmt::join(names, ", ")));
  }
  std::ranges::move(unfilled_buffers(trace), std::back_inserter(result.warnings));
  add_components(machine_, whole, result);
  add_dirty_bytes(machine_, traced.dirty_bytes, result);
  result.replay = {whole.counter(machine_, machine_.dma(), "requests"), result.total.bytes,
                   std::nullopt};
  if (traced.mean_read_latency_s)
    result.replay->mean_read_latency_ns = *traced.mean_read_latency_s * 1e9;
  return result;
}

RunResult Simulator::replay(AddressTrace& trace, const RunOptions& options) const {
  Machine machine = machine_;
  const Player::Sizes sizes = access_sizes(machine);
  ReplayTarget target{machine.clock, machine.caches().empty() ? 0 : sizes.longest};
  if (trace.has_address_vectors()) target.dram = use_plain_address_map(machine, trace.where());
  trace.set_target(target);
  const std::vector<const Component*> entries{&machine.first_level(), &instruction_entry(machine)};
  // An unused input would widen an interconnect's links, so fetches get one only if there are any.
  const Count ports = trace.has_fetches() ? 2 : 1;
  Chip chip(machine, options.dram_log, {entries.begin(), entries.begin() + ports});
  const Clock& clock = trace.counts_memory_cycles() ? machine.main_memory().clock : machine.clock;
  Placement placement = chip.placement("the trace", clock);
  placement.targets = ports;
  Player player("player", placement, trace, sizes);
  for (Count port = 0; port < ports; ++port)
    player.connect_to(chip.module<MemoryModule>(*entries[port], 0));
  if (options.on_progress) {
    player.heartbeat = [&] { options.on_progress({"replay", seconds(player.busy_until()), 0}); };
  }
  located({trace.where().source}, "", [&] { chip.run(); });
  if (!player.is_done()) {
    std::vector<std::string> lines;
    player.explain_waits(lines);
    chip.report_stuck(trace.where(), std::move(lines));
  }

  const Time end = std::max(player.busy_until(), chip.busy_until());
  Tally tally;
  tally.cycles[Cause::memory] = machine.clock.cycle_at(end);
  tally.simulated_cycles = tally.cycles.total();
  tally.counters = chip.counters(end);
  chip.flush_log();
  RunResult result;
  result.machine = machine.name;
  result.workload = trace.where().source;
  result.fidelity = Fidelity::exact;
  tally.fill_in(result.total, machine);
  result.warnings = machine.caveats;
  std::ranges::move(trace.warnings(), std::back_inserter(result.warnings));
  add_components(machine, tally, result);
  result.replay = player.result();
  return result;
}

}  // namespace xsim
