#include "sim/engine/census.hpp"

#include <algorithm>

namespace xsim {
namespace {

class CensusTaker {
 public:
  CensusTaker(const Launch& launch, const CoreUnits& units, bool can_multicast)
      : launch_(launch), units_(units), can_multicast_(can_multicast) {
    census_.statements.resize(launch.kernel->body.statements.size());
    census_.loops.resize(census_.statements.size());
    cursor_.count_loops_in(census_.loops);
  }

  Census take() {
    std::uint64_t leaders_meetings = 0;
    for (Blocks blocks(launch_.blocks(), launch_.thinning); !blocks.is_over(); blocks.advance()) {
      const bool is_leader = blocks.block() % launch_.kernel->cluster == 0;
      const std::uint64_t meetings = walk_block(blocks, is_leader);
      if (is_leader) leaders_meetings = meetings;
      census_.clusters_agree &= meetings == leaders_meetings;
    }
    for (const Demand& statement : census_.statements) census_.whole.add(statement);
    return std::move(census_);
  }

 private:
  /// Returns a digest of the block's shared loads and barriers.
  std::uint64_t walk_block(const Blocks& blocks, bool is_leader) {
    std::uint64_t meetings = 0;
    cursor_.start(launch_, blocks.block(), blocks.weight());
    while (cursor_.next(command_)) {
      Demand demand{.commands = 1};
      if (command_.verb == Verb::load) {
        const bool is_copy = command_.shared && can_multicast_ && !is_leader;
        (is_copy ? demand.copied_bytes : demand.read_bytes) = real(command_.bytes());
      } else if (command_.verb == Verb::store) {
        demand.write_bytes = real(command_.bytes());
      } else if (command_.verb == Verb::matmul || command_.verb == Verb::vector) {
        count_work(demand);
      }
      if (command_.is_meeting())
        meetings = scramble(meetings + (command_.shared ? command_.address : 0));
      census_.kept.add(demand);
      census_.statements[command_.site].add(demand, command_.weight);
    }
    return meetings;
  }

  void count_work(Demand& demand) {
    const std::size_t kind = command_.verb == Verb::matmul ? 0 : 1;
    const std::vector<ComputeUnit*>& units = units_.serving(command_.verb);
    counters_.assign(units.front()->counters().size(), 0);
    for (Count piece = 0; piece < std::ssize(units); ++piece) {
      const Cycles cycles =
          units.front()->take(command_, piece, std::ssize(units), counters_).occupancy.interval;
      demand.unit_cycles.at(kind) = std::max(demand.unit_cycles.at(kind), real(cycles));
    }
    std::vector<double>& sums = census_.unit_counters.at(kind);
    sums.resize(counters_.size());
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += real(counters_[i]) * command_.weight;
  }

  const Launch& launch_;
  const CoreUnits& units_;
  bool can_multicast_;
  Cursor cursor_;
  Command command_;
  std::vector<Count> counters_;
  Census census_;
};

}  // namespace

void Demand::add(const Demand& other, double times) {
  for (double Demand::*field :
       {&Demand::commands, &Demand::read_bytes, &Demand::write_bytes, &Demand::copied_bytes}) {
    this->*field += other.*field * times;
  }
  for (const std::size_t kind : {0, 1}) unit_cycles[kind] += other.unit_cycles[kind] * times;
}

double Demand::amount(Growth growth) const {
  switch (growth) {
    case Growth::reads: return read_bytes;
    case Growth::writes: return write_bytes;
    case Growth::multicast_copies: return copied_bytes;
    case Growth::loads: return read_bytes + copied_bytes;
    case Growth::traffic: return traffic();
    default: return 0;
  }
}

Census take_census(const Launch& launch, const CoreUnits& units, bool can_multicast) {
  return CensusTaker(launch, units, can_multicast).take();
}

}  // namespace xsim
