#include "sim/sampling/functional_profile.hpp"

#include <numeric>

namespace xsim {

namespace {

Count moved_bytes(const Command& command) {
  Count bytes = 0;
  for (const TileUse& tile : command.tiles()) bytes += tile.moved_bytes();
  return bytes;
}

}  // namespace

void Demand::add(const Demand& other, double times) {
  commands += other.commands * times;
  rows += other.rows * times;
  read_bytes += other.read_bytes * times;
  write_bytes += other.write_bytes * times;
  copied_bytes += other.copied_bytes * times;
  sent_bytes += other.sent_bytes * times;
  bank_bytes += other.bank_bytes * times;
  for (const std::size_t kind : {0, 1}) {
    unit_cycles[kind] += other.unit_cycles[kind] * times;
    memory_bytes[kind] += other.memory_bytes[kind] * times;
  }
}

double Demand::amount(Growth growth) const {
  switch (growth) {
    case Growth::reads: return read_bytes;
    case Growth::writes: return write_bytes;
    case Growth::multicast_copies: return copied_bytes;
    case Growth::messages: return sent_bytes;
    case Growth::bank_reads: return bank_bytes;
    case Growth::loads: return read_bytes + copied_bytes;
    case Growth::traffic: return traffic();
    default: return 0;
  }
}

FunctionalProfiler::FunctionalProfiler(const Machine& machine, const Launch& launch,
                                       const CoreUnits& units)
    : machine_(&machine),
      launch_(&launch),
      units_(&units),
      can_multicast_(machine.can_multicast()),
      stores_(launch.kernel->body.statements.size()),
      works_(launch.kernel->body.statements.size()) {
  profile_.statements.resize(works_.size());
  profile_.loops.resize(works_.size());
  for (const std::size_t index : machine.stores)
    bursts_.emplace_back(machine.components[index].can.access_bytes);
  profile_.unit_counters.resize(units.kinds.size());
  profile_.kept_by_store.resize(bursts_.size());
  profile_.whole_by_store.resize(bursts_.size());
}

FunctionalProfile FunctionalProfiler::walk() {
  Cursor cursor;
  cursor.count_loops_in(profile_.loops);
  Command command;
  const auto is_of_all = [&](const Command& load) {
    return load.shared && load.sharers == launch_->kernel->cluster;
  };
  std::uint64_t leaders_barriers = 0;
  for (Blocks blocks(launch_->blocks(), launch_->thinning); !blocks.is_over(); blocks.advance()) {
    std::uint64_t barriers = 0;
    Count messages = 0;
    const Count block = blocks.block();
    for (cursor.start(*launch_, block, blocks.weight()); cursor.next(command);) {
      count(command, block);
      if (command.is_message()) messages += command.verb == Verb::send ? 1 : -1;
      if (command.is_barrier())
        barriers = scramble(barriers + (is_of_all(command) ? command.address : 0));
    }
    if (block % launch_->kernel->cluster == 0) leaders_barriers = barriers;
    profile_.clusters_agree &= barriers == leaders_barriers && messages >= 0;
  }
  return finish();
}

void FunctionalProfiler::count(const Command& command, Count block) {
  Demand demand{.commands = 1};
  const bool is_store = command.verb == Verb::store;
  if (command.shared && can_multicast_ && block % command.sharers != 0) {
    demand.copied_bytes = real(command.bytes());
  } else if (command.verb == Verb::load && command.is_in_memory()) {
    const std::size_t store = stores_[command.site] = store_at(command.address, bursts_.size());
    demand.memory_bytes[0] = demand.bank_bytes = real(command.bytes()) *
                                                 machine_->bandwidth_of(machine_->store(store)) /
                                                 machine_->bank_bandwidth();
    profile_.kept_by_store[store].bank_bytes += demand.bank_bytes;
    profile_.whole_by_store[store].bank_bytes += demand.bank_bytes * command.weight;
  } else if (command.verb == Verb::load || is_store) {
    (is_store ? demand.write_bytes : demand.read_bytes) = real(command.bytes());
    demand.rows = command.stride == command.row_bytes && command.row_addresses.empty()
                      ? 1
                      : real(command.rows);
    const std::size_t store = stores_[command.site] = store_at(command.address, bursts_.size());
    const double moved = demand.memory_bytes[is_store ? 1 : 0] = in_bursts(command, store);
    const auto direction = is_store ? &Demand::write_bytes : &Demand::read_bytes;
    profile_.kept_by_store[store].*direction += moved;
    profile_.whole_by_store[store].*direction += moved * command.weight;
  } else if (command.verb == Verb::send) {
    demand.sent_bytes = real(command.bytes());
  } else if (command.verb == Verb::matmul || command.verb == Verb::vector) {
    const Work& work = work_of(command);
    demand.unit_cycles[std::min<std::size_t>(1, work.kind)] = work.cycles;
  }
  profile_.kept.add(demand);
  profile_.statements[command.site].add(demand, command.weight);
}

/// The rows' alignment to bursts is periodic, so only one period is counted.
double FunctionalProfiler::in_bursts(const Command& command, std::size_t store) const {
  const Divisor& burst = bursts_[store];
  const auto bursts = [&](Count address, Count bytes) {
    return burst.ceiling(address + bytes) - burst.quotient(address);
  };
  Count sum = 0;
  if (!command.row_addresses.empty()) {
    for (const Count address : command.row_addresses) sum += bursts(address, command.row_bytes);
  } else if (command.stride == command.row_bytes) {
    sum = bursts(command.address, command.bytes());
  } else {
    const Count period = burst.remainder(command.stride) == 0
                             ? 1
                             : burst.value() / std::gcd(burst.value(), command.stride);
    for (Count row = 0; row < std::min(period, command.rows); ++row) {
      sum += bursts(command.address + row * command.stride, command.row_bytes) *
             (period == 1 ? command.rows : ceil_div(command.rows - row, period));
    }
  }
  return real(sum * burst.value());
}

const FunctionalProfiler::Work& FunctionalProfiler::work_of(const Command& command) {
  Work& work = works_[command.site];
  const std::array shape{command.padded.m, command.padded.n, command.padded.k,
                         moved_bytes(command)};
  if (shape != work.shape) {
    add_counters(work);
    const std::vector<ComputeUnit*>& units = units_->serving(command);
    work.shape = shape;
    work.kind = units_->kind_of(command);
    work.cycles = 0;
    work.counters.assign(units.front()->counters().size(), 0);
    for (Count piece = 0; piece < std::ssize(units); ++piece) {
      work.cycles =
          std::max(work.cycles, real(units.front()
                                         ->take(command, piece, std::ssize(units), work.counters)
                                         .occupancy.interval));
    }
  }
  work.weight += command.weight;
  return work;
}

void FunctionalProfiler::add_counters(Work& work) {
  std::vector<double>& sums = profile_.unit_counters.at(work.kind);
  sums.resize(std::max(sums.size(), work.counters.size()));
  for (std::size_t i = 0; i < work.counters.size(); ++i)
    sums[i] += real(work.counters[i]) * work.weight;
  work.weight = 0;
}

void FunctionalProfiler::keep_busiest_store() {
  const auto slowness = [&](std::size_t store) {
    return machine_->peak_bandwidth() / machine_->bandwidth_of(machine_->store(store));
  };
  std::size_t& busiest = profile_.busiest_store;
  for (std::size_t store = 1; store < bursts_.size(); ++store) {
    if (profile_.whole_by_store[store].traffic() * slowness(store) >
        profile_.whole_by_store[busiest].traffic() * slowness(busiest))
      busiest = store;
  }
  const Demand& kept = profile_.kept_by_store[busiest];
  profile_.kept.memory_bytes = {(kept.read_bytes + kept.bank_bytes) * slowness(busiest),
                                kept.write_bytes * slowness(busiest)};
  for (std::size_t site = 0; site < stores_.size(); ++site) {
    for (double& bytes : profile_.statements[site].memory_bytes)
      bytes *= stores_[site] == busiest ? slowness(busiest) : 0;
  }
}

FunctionalProfile FunctionalProfiler::finish() {
  keep_busiest_store();
  for (Work& work : works_) add_counters(work);
  for (const Demand& statement : profile_.statements) profile_.whole.add(statement);
  return std::move(profile_);
}

FunctionalProfile functional_profile(const KernelRunner& runner, const Launch& launch) {
  return FunctionalProfiler(runner.machine(), launch, runner.cores_for(launch).front()->units())
      .walk();
}

}  // namespace xsim
