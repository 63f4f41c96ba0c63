#include "sim/sampling/thinning_plan.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// What the weighted turns of a loop must at least hold, at level 0.
constexpr double least_middle_commands = 12;
constexpr double long_loop = 16;
constexpr Count most_runs = 6;
/// A loop of which more would have to run is left whole.
constexpr double worthwhile_share = 0.75;
/// How far a fair sample's demand on a resource may be from the whole's, in `least_cycles`.
constexpr double busiest_mismatch = 0.02;
constexpr double other_mismatch = 0.003;

Count whole_turns(double turns) { return static_cast<Count>(std::ceil(turns)); }

/// Between a loop's start and its steady state, and again between that and its end.
constexpr double settling_commands = 8;

/// Returns the share of the loop's turns that `sample` keeps.
double choose(LoopSample& sample, double turns, double commands_per_turn, double share, int level) {
  // A ragged last turn may be too short to keep the loop's end from the weighted turns.
  const Count settling = std::max<Count>(level > 0 && turns >= long_loop ? 2 : 1,
                                         whole_turns(settling_commands / commands_per_turn));
  const Count least = whole_turns(least_middle_commands / commands_per_turn) << level;
  const Count wanted = std::max(least, whole_turns(share * turns * 0.75));
  const Count run = ceil_div(wanted, most_runs);
  const Count middle = round_up(wanted, run);
  const Count head = std::max(settling, middle / 3);
  const double kept = real(head + middle + settling) / turns;
  if (kept > worthwhile_share) return 1;
  sample = {head, settling, run, real(middle) / (turns - real(head + settling))};
  return kept;
}

Count wave_of(const Kernel& kernel, Count cores) {
  return cores * kernel.resident / kernel.cluster * kernel.cluster;
}

Thinning keeping_all(const Kernel& kernel, Count cores) {
  return {wave_of(kernel, cores), {}, std::vector<LoopSample>(kernel.body.statements.size())};
}

}  // namespace

Thinning ThinningPlanner::sketch(const Launch& launch, Count cores) {
  constexpr LoopSample three_turns{1, 1, 1, 0};
  const Kernel& kernel = *launch.kernel;
  return {std::min(wave_of(kernel, cores), 4 * kernel.cluster), three_turns,
          std::vector(kernel.body.statements.size(), three_turns)};
}

ThinningPlanner::ThinningPlanner(const Launch& launch, Census sketched, Capacity capacity)
    : kernel_(launch.kernel),
      blocks_(launch.blocks()),
      census_(std::move(sketched)),
      capacity_(capacity) {}

double ThinningPlanner::least_cycles(const Demand& demand) const {
  const double busy_cores = real(std::min(capacity_.cores, blocks_));
  const double on_cores =
      std::max({demand.unit_cycles[0], demand.unit_cycles[1], demand.commands}) / busy_cores;
  return std::max({demand.traffic() / capacity_.bytes_per_cycle,
                   demand.memory_traffic() / capacity_.memory_bytes_per_cycle, on_cores});
}

/// The extrapolation corrects for the busiest resource, so that one may be further off.
bool ThinningPlanner::is_fair(const Demand& sample, const Demand& whole) const {
  const double cycles = least_cycles(whole);
  const auto is_near = [&](const Demand& gap, const Demand& load) {
    return least_cycles(gap) <=
           cycles * (least_cycles(load) == cycles ? busiest_mismatch : other_mismatch);
  };
  bool near =
      is_near({.read_bytes = std::abs(sample.read_bytes - whole.read_bytes),
               .write_bytes = std::abs(sample.write_bytes - whole.write_bytes),
               .memory_bytes = {std::abs(sample.memory_traffic() - whole.memory_traffic())}},
              {.read_bytes = whole.read_bytes,
               .write_bytes = whole.write_bytes,
               .memory_bytes = whole.memory_bytes});
  for (const std::size_t kind : {0, 1}) {
    near &= is_near({.unit_cycles = {std::abs(sample.unit_cycles[kind] - whole.unit_cycles[kind])}},
                    {.unit_cycles = {whole.unit_cycles[kind]}});
  }
  return near;
}

Thinning ThinningPlanner::plan(double cycles, int level) const {
  return plan_share(cycles / least_cycles(census_.whole), level);
}

Thinning ThinningPlanner::plan_opening(double bytes) const {
  Thinning thinning = keeping_all(*kernel_, capacity_.cores);
  const auto cut = [](LoopSample& sample, double turns, double part) {
    const double kept = std::clamp(std::ceil(part * turns), 1.0, std::max(1.0, turns));
    if (kept < turns) sample = {0, 0, 1, kept / turns, true};
    return part * turns / kept;
  };
  const std::vector<Statement>& statements = kernel_->body.statements;
  // The share that is still to be cut, in each open loop.
  std::vector<double> shares{cut(thinning.grid, real(ceil_div(blocks_, thinning.wave)),
                                 share(bytes, census_.whole.memory_traffic()))};
  for (std::size_t at = 0; at < statements.size(); ++at) {
    const auto [entries, turns] = census_.loops[at];
    if (statements[at].verb == Verb::loop) {
      shares.push_back(turns > 0 ? cut(thinning.loops[at], turns / entries, shares.back()) : 1);
    } else if (statements[at].verb == Verb::end &&
               statements[statements[at].partner].verb == Verb::loop) {
      shares.pop_back();
    }
  }
  return thinning;
}

Thinning ThinningPlanner::plan_share(double share, int level) const {
  Thinning thinning = keeping_all(*kernel_, capacity_.cores);

  if (share > worthwhile_share) return thinning;

  share /= choose(thinning.grid, real(ceil_div(blocks_, thinning.wave)),
                  census_.whole.commands / real(blocks_), share, level);
  plan_loops(0, thinning.loops.size(), share, level, thinning);
  return thinning;
}

/// Outer loops are thinned first, since their turns are the more alike.
void ThinningPlanner::plan_loops(std::size_t begin, std::size_t end, double share, int level,
                                 Thinning& thinning) const {
  const std::vector<Statement>& statements = kernel_->body.statements;
  for (std::size_t at = begin; at < end && share <= worthwhile_share; ++at) {
    if (statements[at].verb != Verb::loop) continue;
    const std::size_t last = statements[at].partner;
    double commands = 0;
    for (std::size_t i = at; i < last; ++i) commands += census_.statements[i].commands;
    if (commands > 0) {
      const auto [entries, turns] = census_.loops[at];
      const double kept =
          choose(thinning.loops[at], turns / entries, commands / turns, share, level);
      plan_loops(at + 1, last, share / kept, level, thinning);
    }
    at = last;
  }
}

}  // namespace xsim
