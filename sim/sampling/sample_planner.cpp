#include "sim/sampling/sample_planner.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// The minimum number of commands in a loop's weighted iterations, at level 0.
constexpr double min_middle_commands = 12;
constexpr double long_loop = 16;
constexpr Count max_runs_per_loop = 6;
/// A loop is not sampled if more than this share of it would be kept.
constexpr double worthwhile_share = 0.75;
/// How far a fair sample's demand on a resource may be from the whole's, as a share of
/// `min_cycles`.
constexpr double busiest_mismatch = 0.02;
constexpr double other_mismatch = 0.003;

Count whole_iterations(double iterations) { return static_cast<Count>(std::ceil(iterations)); }

/// The commands that a loop takes to reach its steady state, and again to drain.
constexpr double settling_commands = 8;
constexpr Count no_round = INT64_MAX;
constexpr double max_write_share = 0.2;
constexpr double busy_memory = 0.5;

/// Returns the share of the loop's iterations that `sample` keeps.
double choose(LoopSample& sample, double iterations, double commands_per_iteration, double share,
              int level, Count round) {
  Count filling = whole_iterations(settling_commands / commands_per_iteration);
  Count minimum = whole_iterations(min_middle_commands / commands_per_iteration);
  // Of iterations that are long beside the sample, one round is enough.
  if (share * iterations < real(minimum)) {
    filling = std::min(filling, round);
    minimum = std::min(minimum, round);
  }
  minimum <<= level;
  // A ragged last iteration may be too short to keep the drain out of the weighted iterations.
  const Count settling = std::max<Count>(level > 0 && iterations >= long_loop ? 2 : 1, filling);
  const Count wanted = std::max(minimum, whole_iterations(share * iterations * 0.75));
  const Count run = ceil_div(wanted, max_runs_per_loop);
  const Count middle = round_up(wanted, run);
  const Count head = std::max(settling, middle / 3);
  const double kept = real(head + middle + settling) / iterations;
  if (kept > worthwhile_share) return 1;
  sample = {head, settling, run, real(middle) / (iterations - real(head + settling))};
  return kept;
}

/// The iterations after which a loop repeats itself: the slots of the buffers that it streams
/// through, since kept ones have more.
Count iterations_per_round(const Kernel& kernel) {
  Count slots = no_round;
  for (const Buffer& buffer : kernel.buffers) {
    if (buffer.slots > 1) slots = std::min(slots, buffer.slots);
  }
  return slots;
}

Count wave_of(const Kernel& kernel, Count cores) {
  return cores * kernel.resident / kernel.cluster * kernel.cluster;
}

LaunchSample keeping_all(const Kernel& kernel, Count cores) {
  return {wave_of(kernel, cores), {}, std::vector<LoopSample>(kernel.body.statements.size())};
}

}  // namespace

LaunchSample SamplePlanner::sketch(const Launch& launch, Count cores) {
  constexpr LoopSample three_iterations{1, 1, 1, 0};
  const Kernel& kernel = *launch.kernel;
  return {std::min(wave_of(kernel, cores), 4 * kernel.cluster), three_iterations,
          std::vector(kernel.body.statements.size(), three_iterations)};
}

SamplePlanner::SamplePlanner(const Launch& launch, FunctionalProfile sketched, Capacity capacity)
    : kernel_(launch.kernel),
      blocks_(launch.blocks()),
      profile_(std::move(sketched)),
      capacity_(capacity) {}

double SamplePlanner::min_cycles(const Demand& demand) const {
  const double busy_cores = real(std::min(capacity_.cores, blocks_));
  const double on_cores =
      std::max({demand.unit_cycles[0], demand.unit_cycles[1], demand.commands}) / busy_cores;
  return std::max({demand.traffic() / capacity_.bytes_per_cycle,
                   demand.memory_traffic() / capacity_.memory_bytes_per_cycle, on_cores});
}

/// The extrapolation corrects for the busiest resource, so that one may be further off.
bool SamplePlanner::is_fair(const Demand& sample, const Demand& whole) const {
  const double cycles = min_cycles(whole);
  const auto is_near = [&](const Demand& gap, const Demand& load) {
    return min_cycles(gap) <=
           cycles * (min_cycles(load) == cycles ? busiest_mismatch : other_mismatch);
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

LaunchSample SamplePlanner::plan(double cycles, int level) const {
  return plan_share(cycles / min_cycles(profile_.whole), level);
}

LaunchSample SamplePlanner::plan_opening(double bytes) const {
  LaunchSample sampling = keeping_all(*kernel_, capacity_.cores);
  const auto cut = [](LoopSample& sample, double iterations, double part) {
    const double kept = std::clamp(std::ceil(part * iterations), 1.0, std::max(1.0, iterations));
    if (kept < iterations) sample = {0, 0, 1, kept / iterations, true};
    return part * iterations / kept;
  };
  const std::vector<Statement>& statements = kernel_->body.statements;
  // The share that is still to be cut, in each open loop.
  std::vector<double> shares{cut(sampling.grid, real(ceil_div(blocks_, sampling.wave)),
                                 share(bytes, profile_.whole.memory_traffic()))};
  for (std::size_t at = 0; at < statements.size(); ++at) {
    const auto [entries, iterations] = profile_.loops[at];
    if (statements[at].verb == Verb::loop) {
      shares.push_back(iterations > 0 ? cut(sampling.loops[at], iterations / entries, shares.back())
                                      : 1);
    } else if (statements[at].verb == Verb::end &&
               statements[statements[at].partner].verb == Verb::loop) {
      shares.pop_back();
    }
  }
  return sampling;
}

LaunchSample SamplePlanner::plan_share(double share, int level) const {
  LaunchSample sampling = keeping_all(*kernel_, capacity_.cores);

  if (share > worthwhile_share) return sampling;

  share /= choose(sampling.grid, real(ceil_div(blocks_, sampling.wave)),
                  profile_.whole.commands / real(blocks_), share, level, no_round);
  plan_loops(0, sampling.loops.size(), share, level, sampling);
  return sampling;
}

LaunchSample SamplePlanner::plan_outermost() const {
  LaunchSample sampling = keeping_all(*kernel_, capacity_.cores);
  const auto cut = [](LoopSample& sample, double iterations) {
    return choose(sample, iterations, min_middle_commands, 0, iterations > 2 * long_loop ? 1 : 0,
                  no_round) < 1;
  };
  if (cut(sampling.grid, real(ceil_div(blocks_, sampling.wave)))) return sampling;
  const std::vector<Statement>& statements = kernel_->body.statements;
  for (std::size_t at = 0; at < statements.size(); ++at) {
    if (statements[at].verb != Verb::loop) continue;
    const auto [entries, iterations] = profile_.loops[at];
    if (iterations > 0) cut(sampling.loops[at], iterations / entries);
    at = statements[at].partner;
  }
  return sampling;
}

/// Outer loops are sampled first, since their iterations are more alike.
void SamplePlanner::plan_loops(std::size_t begin, std::size_t end, double share, int level,
                               LaunchSample& sampling) const {
  const std::vector<Statement>& statements = kernel_->body.statements;
  // Where reads and writes mix in a busy memory, no round is like the last.
  const Demand& whole = profile_.whole;
  const bool may_drift =
      whole.write_bytes > max_write_share * whole.traffic() &&
      min_cycles({.memory_bytes = whole.memory_bytes}) > busy_memory * min_cycles(whole);
  for (std::size_t at = begin; at < end && share <= worthwhile_share; ++at) {
    if (statements[at].verb != Verb::loop) continue;
    const std::size_t last = statements[at].partner;
    double commands = 0;
    for (std::size_t i = at; i < last; ++i) commands += profile_.statements[i].commands;
    if (commands > 0) {
      const auto [entries, iterations] = profile_.loops[at];
      const double kept =
          choose(sampling.loops[at], iterations / entries, commands / iterations, share, level,
                 may_drift ? no_round : iterations_per_round(*kernel_));
      plan_loops(at + 1, last, share / kept, level, sampling);
    }
    at = last;
  }
}

}  // namespace xsim
