#include "sim/sampling/paced_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "components/dram/dram_config.hpp"
#include "components/ideal_memory/ideal_memory.hpp"
#include "sim/sampling/extrapolation.hpp"
#include "sim/sampling/paced_machine.hpp"

namespace xsim {
namespace {

/// Opening lengths, in refresh periods of peak memory traffic. A compute-bound launch needs only a
/// rough calibration.
constexpr double min_opening_periods = 1.5;
constexpr double streaming_periods = 8;
constexpr double max_opening_periods = 20;
/// An opening that is a larger part of the launch gains too little.
constexpr double max_opening_share = 0.5;

/// The opening needs one refresh period for each such share of the launch's time that is uncertain.
constexpr double uncertainty_per_period = 0.007;
/// The uncertain share of a streaming launch's time.
constexpr double uncertainty_in_stream = 0.05;
/// The uncertain share of the memory stalls in a compute-bound launch.
constexpr double uncertainty_in_stalls = 0.25;

/// The memory slowness with which a launch is first classified as streaming or compute-bound.
constexpr double cautious_slowness = 1.15;

/// Thresholds for that classification. Near the roofline's ridge, and where reads and writes mix,
/// the bandwidth drifts long after the opening.
constexpr double min_streaming_load = 0.95;
constexpr double max_streaming_compute = 0.8;
constexpr double max_against_the_stream = 0.025;
/// Further below the peak, an opening cannot tell lower bandwidth from its own drain time.
constexpr double max_streaming_slowness = 1.009;
constexpr double max_computing_load = 0.7;
constexpr double max_computing_stalls = 0.08;

/// How far an opening's time at the chosen pace may be from its real one. The memory's pace hardly
/// changes the time of a launch that computes.
constexpr double stream_mismatch = 0.0005;
constexpr double computing_mismatch = 0.003;

constexpr double max_counted_commands = 1e5;
constexpr LaunchSampler::Limits outline{0, 0, 4};
constexpr LaunchSampler::Limits in_full{0.005, INT32_MAX, 12};

double bytes_per_period(const Machine& machine) {
  return real(memory_period_of(machine)) * peak_bytes_per_cycle(machine);
}

bool is_one_way(const Demand& demand) {
  return std::ranges::min(demand.memory_bytes) <= max_against_the_stream * demand.memory_traffic();
}

/// A refresh of all banks stops a rank's stream for several percent of the time.
bool can_stream_at_peak(const Machine& machine) {
  const auto* dram = std::any_cast<DramConfig>(&machine.main_memory().config);
  return dram == nullptr || dram->refresh != RefreshMode::all_bank;
}

/// Whether later iterations move tiles of the same layout as the first.
bool has_fixed_strides(const Kernel& kernel) {
  const std::vector<Statement>& statements = kernel.body.statements;
  return std::ranges::all_of(statements, [&](const Statement& transfer) {
    if (transfer.verb != Verb::load && transfer.verb != Verb::store) return true;
    const Expr& stride = transfer.values[attribute::stride];
    return transfer.values[attribute::gather].absent() && !stride.uses(Kernel::block_variable) &&
           std::ranges::none_of(statements, [&](const Statement& other) {
             return (other.verb == Verb::loop || other.verb == Verb::let) &&
                    stride.uses(other.subject);
           });
  });
}

/// The opening's counters are scaled by its time, which a launch's overhead would dilute.
Machine without_launch_overhead(Machine machine) {
  machine.stack.host.launch_overhead = {};
  return machine;
}

class PacedSampler {
 public:
  PacedSampler(const Machine& machine, const KernelRunner& counter, const Launch& launch,
               const SamplePlanner& planner)
      : machine_(machine),
        bare_(without_launch_overhead(machine)),
        counter_(counter),
        launch_(launch),
        planner_(planner),
        paced_(machine, planner.estimate()),
        bare_paced_(bare_, planner.estimate()),
        full_(functional_profile(
            counter,
            with_sampling(launch, planner.plan_share(
                                      max_counted_commands / planner.estimate().commands, 2)))) {}

  /// Tries openings from `periods` up to `maximum` refresh periods long.
  std::optional<Tally> sample(double periods, double maximum) {
    if (!full_.clusters_agree || full_.busiest_store != 0) return std::nullopt;
    const std::optional<Tally> cautious = sample_paced(cautious_slowness, outline);
    if (!cautious) return std::nullopt;
    const bool streams = is_stream(*cautious, cautious_slowness);
    if (!streams && uncertainty_in(*cautious, cautious_slowness) >= 1) return std::nullopt;
    const double period_bytes = bytes_per_period(machine_);
    while (periods <= maximum) {
      const LaunchSample sampling = planner_.plan_opening(periods * period_bytes);
      const Launch opening = with_sampling(launch_, sampling);
      const FunctionalProfile own = functional_profile(counter_, opening);
      if (!is_telling(own)) break;
      const Tally opened = run_sampled(bare_, opening, own, full_);
      simulated_ += opened.simulated_cycles;
      const std::optional<double> found =
          bare_paced_.slowness_for(opening, opened.host_cycles + opened.simulated_cycles,
                                   streams ? stream_mismatch : computing_mismatch);
      if (!found || (streams && *found > max_streaming_slowness)) break;
      const double slowness = std::max(1.0, *found);
      const Tally paced = run_paced(slowness, streams ? 0 : cautious->cycles.total());
      const double needed = uncertainty_in(paced, slowness) / uncertainty_per_period;
      const double got = own.kept.memory_traffic() / period_bytes;
      if (needed <= got) return merged(paced, opened);
      // An opening may come out shorter than was asked for, and the next must still be longer.
      periods = std::max({1.1 * needed, 1.5 * got, 1.2 * periods});
    }
    return std::nullopt;
  }

 private:
  std::optional<Tally> sample_paced(double slowness, const LaunchSampler::Limits& limits) {
    return LaunchSampler(paced_.set_slowness(slowness), counter_, launch_).sample(limits, full_);
  }

  Tally run_paced(double slowness, Cycles known_estimate) {
    LaunchSampler::Limits limits = in_full;
    limits.known_estimate = known_estimate;
    const std::optional<Tally> sampled = sample_paced(slowness, limits);
    return sampled ? *sampled : run_sampled(paced_.set_slowness(slowness), launch_, full_, full_);
  }

  [[nodiscard]] double load_in(const Tally& paced, double slowness) const {
    return full_.whole.memory_traffic() * slowness / peak_bytes_per_cycle(machine_) /
           real(paced.cycles.total());
  }

  [[nodiscard]] bool is_stream(const Tally& paced, double slowness) const {
    return load_in(paced, slowness) >= min_streaming_load && is_one_way(full_.whole) &&
           real(paced.cycles.compute()) <= max_streaming_compute * real(paced.cycles.total());
  }

  /// The share of a paced run's time that the real memory might change; 1 unless the launch is
  /// streaming or compute-bound.
  [[nodiscard]] double uncertainty_in(const Tally& paced, double slowness) const {
    if (is_stream(paced, slowness))
      return slowness <= max_streaming_slowness ? uncertainty_in_stream : 1;
    const double stalls = real(paced.cycles[Cause::memory]) / real(paced.cycles.total());
    return load_in(paced, slowness) <= max_computing_load && stalls <= max_computing_stalls
               ? uncertainty_in_stalls * stalls
               : 1;
  }

  /// An opening must be short, and hold every kind of transfer and every statement that matters.
  [[nodiscard]] bool is_telling(const FunctionalProfile& own) const {
    constexpr double overshoot = 1.2;
    constexpr double matters = 0.01;
    const Demand& whole = full_.whole;
    for (std::size_t site = 0; site < own.statements.size(); ++site) {
      if (own.statements[site].commands == 0 &&
          full_.statements[site].traffic() > matters * whole.traffic())
        return false;
    }
    return own.clusters_agree &&
           own.kept.memory_traffic() <= overshoot * max_opening_share * whole.memory_traffic() &&
           std::ranges::all_of(
               std::array{&Demand::read_bytes, &Demand::write_bytes, &Demand::copied_bytes},
               [&](auto kind) { return own.kept.*kind > 0 || whole.*kind == 0; });
  }

  /// Takes the cycles from the paced run, and the memory system's counters from the opening.
  [[nodiscard]] Tally merged(Tally paced, const Tally& opened) const {
    for (std::size_t index = 0; index < paced.counters.size(); ++index) {
      const Component& component = machine_.components[index];
      if (component.role() <= Role::vector_unit) continue;
      std::vector<Count> counters = opened.counters[index];
      for (std::size_t i = 0; i < counters.size(); ++i) {
        if (component.type->counters[i].growth != Growth::time) continue;
        counters[i] = component.role() == Role::scratchpad
                          ? paced.counters[index][i]
                          : scaled(counters[i], paced.cycles.total(), opened.cycles.total());
      }
      paced.counters[index] = std::move(counters);
    }
    paced.simulated_cycles = std::min(simulated_, paced.cycles.total() - paced.host_cycles);
    return paced;
  }

  const Machine& machine_;
  Machine bare_;
  const KernelRunner& counter_;
  const Launch& launch_;
  const SamplePlanner& planner_;
  PacedMachine paced_;
  PacedMachine bare_paced_;
  FunctionalProfile full_;
  Cycles simulated_ = 0;
};

}  // namespace

std::optional<Tally> sample_at_pace(const Machine& machine, const KernelRunner& counter,
                                    const Launch& launch, const SamplePlanner& planner) {
  // A pace is one rate, which cannot stand for several ports.
  const auto* ideal = std::any_cast<IdealMemoryConfig>(&machine.main_memory().config);
  if (ideal != nullptr && ideal->has_several_ports()) return std::nullopt;
  if (machine.main_memory().can.is_on_chip) return std::nullopt;
  const Demand& demand = planner.estimate();
  const double memory_cycles = demand.memory_traffic() / peak_bytes_per_cycle(machine);
  const bool streams = cautious_slowness * memory_cycles >= planner.min_cycles(demand);
  const double periods = streams ? streaming_periods : min_opening_periods;
  const double maximum = std::min(
      max_opening_periods, max_opening_share * demand.memory_traffic() / bytes_per_period(machine));
  if (periods > maximum || (streams && !(is_one_way(demand) && can_stream_at_peak(machine))) ||
      launch.kernel->uses_link() || !has_fixed_strides(*launch.kernel))
    return std::nullopt;
  return PacedSampler(machine, counter, launch, planner).sample(periods, maximum);
}

}  // namespace xsim
