#include "sim/compile/lowering/target.hpp"

#include <fmt/format.h>

namespace xsim {
namespace {

/// Strided rows cost a DRAM of this many channels a quarter more than a stream, on average.
constexpr double many_channels = 64;
constexpr double max_camping = 0.25;
/// Rows this long each reach many channels, and camp half as much.
constexpr double spread_run_bytes = 32 * KiB;

/// `channels` are those that a DMA engine reaches without a cache in between.
double byte_cost_in(const Component& store, Count run_bytes, Count pitch_bytes, Count channels) {
  if (run_bytes >= pitch_bytes) return 1;
  const Count burst = store.can.access_bytes;
  const bool aligned = run_bytes % burst == 0 && pitch_bytes % burst == 0;
  const double moved = real(run_bytes + (aligned ? 0 : burst));
  const double row_cost = real(store.can.efficient_bytes);
  // Short runs open more DRAM rows, so bank conflicts slow them well before the activate rate limit
  // does.
  if (channels == 0) return (std::max(moved, row_cost) + row_cost / 4) / real(run_bytes);
  // Strided rows camp on some channels, whose full queues hold up the requests for all others.
  const double width = std::min(1.0, real(channels) / many_channels);
  const double camping =
      max_camping * width * width * width / (1 + real(run_bytes) / spread_run_bytes);
  return (std::max(moved, row_cost * (0.6 + 1.5 * width)) + row_cost / 16) / real(run_bytes) *
         (1 + camping);
}

}  // namespace

Target::Target(const TaskContext& context, ArithmeticPath multiplies_on, bool needs_lanes)
    : backend(context.backend),
      path(multiplies_on),
      stack(&context.machine->stack),
      lanes(context.machine->require(Role::vector_unit).can.vector),
      machine_(context.machine),
      memory_(&context.machine->main_memory()),
      lane_matmul_(lanes) {
  const Machine& machine = *context.machine;
  launch_overhead_ = real(machine.clock.cycles(stack->host.launch_overhead));
  block_overhead = real(machine.clock.cycles(stack->host.block_overhead));
  fork_join_ = real(machine.clock.cycles(stack->host.fork_join));
  if (path.on_lanes) {
    const Count side = std::min<Count>(lanes.lanes, 32);
    array = {side, side, Dataflow::weight_stationary, true, {}};
  } else {
    array = unit_on(machine, path).can.array;
    launch_overhead_ += real(machine.clock.cycles(unit_on(machine, path).can.call_cost));
  }
  const std::size_t kind = machine.array_of.at(static_cast<std::size_t>(path.dtype));
  const Needs needs{!path.on_lanes, path.on_lanes || needs_lanes};
  for (const Core& core : machine.cores) {
    if (!needs.met_by(core)) continue;
    ++cores;
    arrays_per_core_ = std::clamp<Count>(std::ssize(core.units_of(kind)), 1, arrays_per_core_);
    vectors_per_core_ = std::clamp<Count>(std::ssize(core.vectors), 1, vectors_per_core_);
  }
  scratchpad_bytes = machine.tile_capacity() - context.op->resident_bytes;
  register_bytes = machine.register_file();
  multicast = machine.can_multicast();
  scratchpad_bytes_per_cycle = machine.dma().can.bytes_per_second / machine.clock.hertz();
  for (const Component* cache : machine.caches()) {
    if (first_cache_bytes == 0) first_cache_bytes = cache->can.capacity;
    last_cache_bytes = cache->count * cache->can.capacity;
  }
  memory_latency = measure_path(machine, 0, levels_);
  if (!context.operands.empty()) measure_stores(context);
  if (last_cache_bytes == 0) channels_ = memory_->can.bank_access.channels;
  take_threads(*context.op, std::ssize(machine.cores));
}

void Target::take_threads(const Op& op, Count all_cores) {
  if (op.threads == 0) return;
  const Count usable = backend->cores_for(cores, std::min(op.threads, cores));
  if (op.threads > all_cores)
    throw ValueError(fmt::format("threads: {} is more than the {} cores of this machine",
                                 op.threads, all_cores));
  threads_ = std::min(op.threads, cores);
  cores = usable;
}

/// A core's bandwidth from a memory level is limited by the nearer levels and their bytes in
/// flight.
double Target::measure_path(const Machine& machine, std::size_t store,
                            std::vector<Level>& levels) const {
  const double hertz = machine.clock.hertz();
  const Capabilities& dma = machine.dma().can;
  double core_rate = scratchpad_bytes_per_cycle;
  double rate = 0x1p62;
  double in_flight = real(dma.bytes_in_flight);
  double latency = seconds(dma.latency) * hertz;
  double target_link = 0;
  for (const Component* level : machine.memory_path(store)) {
    if (target_link > 0) rate = std::min(rate, real(level->count) * std::exchange(target_link, 0));
    latency += seconds(level->can.latency) * hertz;
    rate = std::min(rate, machine.bandwidth_of(*level) / hertz);
    if (level->role() == Role::interconnect) {
      core_rate = std::min(core_rate, level->can.link_bytes_per_second / hertz);
      // Half of what the cores of a mesh read from each other crosses its bisection.
      if (!level->can.is_crossbar && &machine.store(store) == machine.core_store())
        rate = std::min(rate, 4 * std::sqrt(real(std::ssize(machine.cores))) *
                                  level->can.link_bytes_per_second / hertz);
      target_link = real(level->count) * level->can.bytes_per_second / hertz;
      continue;
    }
    const bool is_private =
        level->role() == Role::cache && levels.empty() && &machine.first_level() == level;
    if (is_private) core_rate = std::min(core_rate, level->can.bytes_per_second / hertz);
    levels.push_back(
        {real(level->count * level->can.capacity), rate, std::min(core_rate, in_flight / latency)});
    if (is_private) in_flight = std::min(in_flight, real(level->can.bytes_in_flight));
  }
  return latency;
}

/// The stores work at once, so together they act as one memory that is done when the slowest is.
void Target::measure_stores(const TaskContext& context) {
  const Machine& machine = *context.machine;
  std::array<double, max_stores> cycles{};
  double bytes = 0;
  double core_cycles = 0;
  memory_latency = 0;
  bool passes_caches_by = false;
  for (const PlacedOperand& operand : context.operands) {
    std::vector<Level> levels;
    memory_latency = std::max(memory_latency, measure_path(machine, operand.store, levels));
    passes_caches_by |= levels.size() < levels_.size();
    sources_.push_back(
        {&machine.store(operand.store), levels.back(),
         last_cache_bytes > 0 ? 0 : machine.store(operand.store).can.bank_access.channels});
    cycles.at(operand.store) += real(operand.bytes) / levels.back().bytes_per_cycle;
    core_cycles += real(operand.bytes) / levels.back().core_bytes_per_cycle;
    bytes += real(operand.bytes);
  }
  const auto* slowest = std::ranges::max_element(cycles);
  memory_ = &machine.store(slowest - cycles.begin());
  if (passes_caches_by) levels_.erase(levels_.begin(), levels_.end() - 1);
  levels_.back().bytes_per_cycle = bytes / *slowest;
  levels_.back().core_bytes_per_cycle = bytes / core_cycles;
}

Occupancy Target::matmul(const MatmulShape& shape, const MatmulOperands& operands) const {
  if (!path.on_lanes)
    return array.occupancy(array.piece(shape, path.dtype, 0, arrays_per_core_), path.dtype);
  const auto [m, n] = lanes.piece(shape.m, shape.n, 0, vectors_per_core_);
  return lanes.in_core_cycles(lane_matmul_.occupancy({m, n, shape.k}, operands));
}

std::pair<const VectorShape*, Count> Target::engine_for(VectorFunction function) const {
  if (machine_->engine_of.at(static_cast<std::size_t>(function)) == 0)
    return {&lanes, vectors_per_core_};
  const Component& unit = machine_->engine_for(function);
  return {&unit.can.vector, unit.count / std::ssize(machine_->cores)};
}

Occupancy Target::vector(VectorFunction function, Count rows, Count cols) const {
  const auto [unit, units] = engine_for(function);
  const auto [piece_rows, piece_cols] = unit->piece(rows, cols, 0, units);
  return unit->occupancy(function, piece_rows, piece_cols);
}

double Target::conversion(Dtype from, Dtype to, Count rows, Count cols) const {
  const auto [unit, units] = engine_for(VectorFunction::convert);
  const auto [piece_rows, piece_cols] = unit->piece(rows, cols, 0, units);
  return real(unit->conversion(from, to, piece_rows, piece_cols).busy);
}

double Target::byte_cost(Count run_bytes, Count pitch_bytes) const {
  return byte_cost_in(*memory_, run_bytes, pitch_bytes, channels_);
}

double Target::byte_cost(std::size_t operand, Count run_bytes, Count pitch_bytes) const {
  return byte_cost_in(store_of(operand), run_bytes, pitch_bytes,
                      sources_.empty() ? channels_ : sources_.at(operand).channels);
}

double Target::transfer_cycles(std::initializer_list<OperandBytes> each, double blocks,
                               double core_bytes) const {
  double cycles = core_bytes / levels_.back().core_bytes_per_cycle;
  for (const OperandBytes& one : each) {
    double in_store = 0;
    for (const OperandBytes& other : each)
      in_store += &store_of(other.operand) == &store_of(one.operand) ? other.bytes : 0;
    const Level& level = sources_.empty() ? levels_.back() : sources_.at(one.operand).level;
    cycles = std::max(cycles, blocks * in_store / level.bytes_per_cycle);
  }
  return cycles;
}

double Target::transfer_cycles(double total_bytes, double core_bytes, double working_set) const {
  const Level& level = *std::find_if(levels_.begin(), levels_.end() - 1, [&](const Level& each) {
    return working_set <= 0.8 * each.capacity;
  });
  return std::max(total_bytes / level.bytes_per_cycle, core_bytes / level.core_bytes_per_cycle);
}

std::vector<Count> Target::thread_counts() const {
  if (threads_ > 0) return {threads_};
  std::vector<Count> counts{cores};
  while (fork_join_ > 0 && counts.back() > 1) counts.push_back(counts.back() / 2);
  return counts;
}

Count Target::resident(Count scratchpad_use, Count register_use) const {
  const Count maximum = backend->max_resident(stack->library);
  if (register_bytes == 0)
    return std::min(maximum, scratchpad_bytes / checked_add(scratchpad_use, register_use));
  return std::min({maximum, scratchpad_bytes / scratchpad_use,
                   register_bytes / std::max<Count>(1, register_use)});
}

}  // namespace xsim
