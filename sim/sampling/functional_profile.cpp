#include "sim/sampling/functional_profile.hpp"

#include <numeric>

namespace xsim {

void Demand::add(const Demand& other, double times) {
  commands += other.commands * times;
  rows += other.rows * times;
  read_bytes += other.read_bytes * times;
  write_bytes += other.write_bytes * times;
  copied_bytes += other.copied_bytes * times;
  sent_bytes += other.sent_bytes * times;
  for (const std::size_t kind : {0, 1}) {
    unit_cycles[kind] += other.unit_cycles[kind] * times;
    memory_bytes[kind] += other.memory_bytes[kind] * times;
  }
}

double Demand::amount(Growth growth, Role role) const {
  const bool is_memory = role == Role::memory;
  switch (growth) {
    case Growth::reads: return is_memory ? memory_bytes[0] : read_bytes;
    case Growth::writes: return is_memory ? memory_bytes[1] : write_bytes;
    case Growth::multicast_copies: return copied_bytes;
    case Growth::messages: return sent_bytes;
    case Growth::loads: return read_bytes + copied_bytes;
    case Growth::traffic: return is_memory ? memory_traffic() : traffic();
    default: return 0;
  }
}

FunctionalProfiler::FunctionalProfiler(const Machine& machine, const Launch& launch,
                                       const CoreUnits& units)
    : launch_(&launch),
      units_(&units),
      can_multicast_(machine.can_multicast()),
      burst_(machine.require(Role::memory).can.access_bytes),
      works_(launch.kernel->body.statements.size()) {
  profile_.statements.resize(works_.size());
  profile_.loops.resize(works_.size());
}

FunctionalProfile FunctionalProfiler::walk() {
  Cursor cursor;
  cursor.count_loops_in(profile_.loops);
  Command command;
  std::uint64_t leaders_barriers = 0;
  for (Blocks blocks(launch_->blocks(), launch_->thinning); !blocks.is_over(); blocks.advance()) {
    std::uint64_t barriers = 0;
    Count messages = 0;
    const Count block = blocks.block();
    for (cursor.start(*launch_, block, blocks.weight()); cursor.next(command);) {
      count(command, block);
      if (command.is_message()) messages += command.verb == Verb::send ? 1 : -1;
      if (command.is_barrier())
        barriers = scramble(barriers + (command.shared ? command.address : 0));
    }
    if (block % launch_->kernel->cluster == 0) leaders_barriers = barriers;
    profile_.clusters_agree &= barriers == leaders_barriers && messages >= 0;
  }
  return finish();
}

void FunctionalProfiler::count(const Command& command, Count block) {
  Demand demand{.commands = 1};
  const bool is_store = command.verb == Verb::store;
  if (command.shared && can_multicast_ && block % launch_->kernel->cluster != 0) {
    demand.copied_bytes = real(command.bytes());
  } else if (command.verb == Verb::load || is_store) {
    (is_store ? demand.write_bytes : demand.read_bytes) = real(command.bytes());
    demand.rows = command.stride == command.row_bytes && command.row_addresses.empty()
                      ? 1
                      : real(command.rows);
    demand.memory_bytes[is_store ? 1 : 0] = in_bursts(command);
  } else if (command.verb == Verb::send) {
    demand.sent_bytes = real(command.bytes());
  } else if (command.verb == Verb::matmul || command.verb == Verb::vector) {
    const Work& work = work_of(command);
    demand.unit_cycles[work.kind] = work.cycles;
  }
  profile_.kept.add(demand);
  profile_.statements[command.site].add(demand, command.weight);
}

/// The rows' alignment to bursts is periodic, so only one period is counted.
double FunctionalProfiler::in_bursts(const Command& command) const {
  const auto bursts = [&](Count address, Count bytes) {
    return burst_.ceiling(address + bytes) - burst_.quotient(address);
  };
  Count sum = 0;
  if (!command.row_addresses.empty()) {
    for (const Count address : command.row_addresses) sum += bursts(address, command.row_bytes);
  } else if (command.stride == command.row_bytes) {
    sum = bursts(command.address, command.bytes());
  } else {
    const Count period = burst_.remainder(command.stride) == 0
                             ? 1
                             : burst_.value() / std::gcd(burst_.value(), command.stride);
    for (Count row = 0; row < std::min(period, command.rows); ++row) {
      sum += bursts(command.address + row * command.stride, command.row_bytes) *
             (period == 1 ? command.rows : ceil_div(command.rows - row, period));
    }
  }
  return real(sum * burst_.value());
}

const FunctionalProfiler::Work& FunctionalProfiler::work_of(const Command& command) {
  Work& work = works_[command.site];
  const std::array shape{command.padded.m, command.padded.n, command.padded.k};
  if (shape != work.shape) {
    add_counters(work);
    const std::vector<ComputeUnit*>& units = units_->serving(command);
    work.shape = shape;
    work.kind = command.on_array ? 0 : 1;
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

FunctionalProfile FunctionalProfiler::finish() {
  for (Work& work : works_) add_counters(work);
  for (const Demand& statement : profile_.statements) profile_.whole.add(statement);
  return std::move(profile_);
}

FunctionalProfile functional_profile(const KernelRunner& runner, const Launch& launch) {
  return FunctionalProfiler(runner.machine(), launch, runner.cores_for(launch).front()->units())
      .walk();
}

}  // namespace xsim
