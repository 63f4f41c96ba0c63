#include "sim/runtime/power_limit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/machine/costs.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

/// The clock moves in steps, down to a fifth of the highest.
constexpr Count all_steps = 200;
constexpr Count min_steps = 40;
constexpr double min_speed = real(min_steps) / all_steps;
/// A run that holds the limit stands unless its clock could rise by more than this share.
constexpr double settled = 0.02;
constexpr int max_rises = 2;
/// `fast` carries a run's cycles over to a clock that is lower by up to this share, and widens its
/// interval by a share of the time that this adds.
constexpr double max_carry_over = 0.25;
constexpr double uncertain_carried_share = 0.15;

/// Estimates, from one run, the time and power of its ops at other clocks.
class PowerCurve {
 public:
  PowerCurve(const Machine& machine, std::span<const Tally> ops, double rest_s)
      : machine_(machine), rest_s_(rest_s) {
    Tally whole;
    for (const Tally& op : ops) {
      whole.add(op);
      Figures figures;
      op.fill_in(figures, machine);
      const double fixed_s =
          machine.clock.seconds(op.cycles[Cause::launch] + op.cycles[Cause::link]);
      const double active_s = std::max(0.0, figures.time_s - fixed_s);
      // A stream reaches about nine tenths of the memory's peak.
      const double memory_s = std::min(active_s, figures.dram_peak_s / 0.9);
      const double core_s = std::max(root(power(active_s) - power(memory_s)),
                                     machine.clock.seconds(op.cycles.compute()));
      ops_.push_back({fixed_s, active_s, core_s, memory_s});
    }
    shown_ = 1 - share(real(whole.hidden_cycles), real(whole.cycles.total()));
    for (const Component& component : machine.components)
      joules_.push_back(whole.switching_energy(machine, component));
  }

  /// `speed` is a clock over that of the run.
  [[nodiscard]] double time_s(std::size_t op, double speed) const {
    const auto& [fixed_s, active_s, core_s, memory_s] = ops_[op];
    return fixed_s + active_s * root(share(power(core_s / speed) + power(memory_s),
                                           power(core_s) + power(memory_s)));
  }

  [[nodiscard]] double watts(double speed) const {
    double all_s = 0;
    for (std::size_t op = 0; op < ops_.size(); ++op) all_s += shown_ * time_s(op, speed);
    const Technology& technology = machine_.technology;
    double sum = 0;
    for (const Component& component : machine_.components) {
      const double own = speed_of(machine_, component);
      const bool follows = !component.is_off_chip() && component.keys.find("clock") == nullptr;
      const double volts =
          follows ? technology.voltage_ratio(own * speed) / technology.voltage_ratio(own) : 1;
      sum += share(joules_[machine_.index_of(component)], all_s) * volts * volts +
             real(component.count) * component.costs.static_w.value_or(0) * volts;
    }
    return sum * share(all_s, all_s + rest_s_);
  }

  /// The highest speed between the two that keeps the power within the limit, or else the lower.
  [[nodiscard]] double sustained(double low, double high) const {
    if (watts(high) <= machine_.tdp_w) return high;
    for (int halvings = 0; halvings < 16; ++halvings) {
      const double middle = (low + high) / 2;
      (watts(middle) > machine_.tdp_w ? high : low) = middle;
    }
    return low;
  }

 private:
  // The cores' and the memory's times combine as a smooth maximum.
  static double power(double value) { return value * value * value * value; }
  static double root(double value) { return std::sqrt(std::sqrt(value)); }

  struct OpTimes {
    double fixed_s, active_s, core_s, memory_s;
  };

  const Machine& machine_;
  double rest_s_;
  std::vector<OpTimes> ops_;
  /// The share of the ops' time that did not overlap.
  double shown_ = 1;
  std::vector<double> joules_;
};

/// Makes a tally that of a run at `speed` times its clock, which takes `time_s`. Waits for the host
/// and the links keep their time.
void carry_over(Tally& tally, const Machine& machine, double speed, double time_s) {
  const Cycles total = tally.cycles.total();
  const Cycles fixed = tally.cycles[Cause::launch] + tally.cycles[Cause::link];
  const double hertz = speed * machine.clock.hertz();
  const Cycles new_fixed = rounded(speed * real(fixed));
  const Cycles new_active = std::max<Cycles>(0, rounded(time_s * hertz) - new_fixed);
  const auto convert = [&](std::span<Count> by_cause) {
    Count& launch = by_cause[static_cast<std::size_t>(Cause::launch)];
    Count& link = by_cause[static_cast<std::size_t>(Cause::link)];
    std::array waits{std::exchange(launch, 0), std::exchange(link, 0)};
    if (fixed > 0) scale_parts(waits, new_fixed, fixed);
    if (total > fixed) scale_parts(by_cause, new_active, total - fixed);
    launch = waits[0];
    link = waits[1];
  };
  convert(tally.cycles.spent);
  for (const Component& unit : machine.components) {
    if (unit.role() <= Role::vector_unit)
      convert(std::span(tally.counters[machine.index_of(unit)]).first(cause_names.size()));
  }
  tally.host_cycles = std::min(new_fixed, rounded(speed * real(tally.host_cycles)));
  const double growth = share(real(new_active), real(total - fixed));
  for (Cycles* part : {&tally.transfer_cycles, &tally.simulated_cycles, &tally.hidden_cycles})
    *part = rounded(growth * real(*part));
  const double added_s = time_s - machine.clock.seconds(total);
  tally.margin_cycles =
      std::hypot(growth * tally.margin_cycles, uncertain_carried_share * added_s * hertz);
}

/// A tally of `slower` in the cycles of `machine`, with the energy that it really took.
Tally restated(Tally tally, const Machine& slower, const Machine& machine) {
  const Cycles from = tally.cycles.total();
  if (from == 0) return tally;
  const double time_s = slower.clock.seconds(from);
  const Cycles to = rounded(time_s * machine.clock.hertz());
  std::vector<double> saved_j;
  for (const Component& fast : machine.components) {
    const Component& slow = slower.components[machine.index_of(fast)];
    saved_j.push_back(tally.switching_energy(machine, fast) - tally.switching_energy(slower, slow) +
                      (fast.costs.static_w.value_or(0) - slow.costs.static_w.value_or(0)) *
                          real(fast.count) * time_s);
  }
  tally.saved_j = std::move(saved_j);
  scale_parts(tally.cycles.spent, to, from);
  for (Cycles* part :
       {&tally.transfer_cycles, &tally.host_cycles, &tally.simulated_cycles, &tally.hidden_cycles})
    *part = scaled(*part, to, from);
  tally.margin_cycles *= real(to) / real(from);
  for (const Component& component : machine.components) {
    const std::size_t index = machine.index_of(component);
    const std::span<Count> counters = tally.counters[index];
    const bool is_unit = component.role() <= Role::vector_unit;
    if (is_unit) scale_parts(counters.first(cause_names.size()), to, from);
    if (is_unit || component.clock.hertz() == slower.components[index].clock.hertz()) continue;
    for (std::size_t i = 0; i < counters.size(); ++i) {
      if (component.type->counters[i].name.ends_with("cycles"))
        counters[i] = scaled(counters[i], to, from);
    }
  }
  return tally;
}

using RunAt = std::function<std::vector<Tally>(const Machine& slower)>;

/// A run is carried over to a clock that is lower by at most the share `reach`.
std::optional<double> hold_to_power_limit(const Machine& machine, std::span<Tally> ops,
                                          double rest_s, double reach, const RunAt& rerun) {
  const auto at_speed = [&](double speed) {
    return at_clock(machine, speed * machine.clock.hertz());
  };
  if (PowerCurve(machine, ops, rest_s).watts(1) <= machine.tdp_w) return std::nullopt;
  Machine simulated = machine;
  std::vector<Tally> tallies(ops.begin(), ops.end());
  for (Count steps = all_steps, rises = 0;;) {
    const double speed = real(steps) / all_steps;
    const PowerCurve curve(simulated, tallies, rest_s);
    const double change = curve.sustained(min_speed / speed, 1 / speed);
    if (change < 1 - reach || (change > 1 + settled && rises++ < max_rises)) {
      steps = std::max(min_steps, static_cast<Count>(real(steps) * change));
      simulated = at_speed(real(steps) / all_steps);
      tallies = rerun(simulated);
      continue;
    }
    const Machine held = change < 1 ? at_speed(speed * change) : simulated;
    for (std::size_t op = 0; op < ops.size(); ++op) {
      if (change < 1 && !tallies[op].counters.empty())
        carry_over(tallies[op], simulated, change, curve.time_s(op, change));
      ops[op] = restated(tallies[op], held, machine);
    }
    return held.clock.hertz();
  }
}

}  // namespace

std::optional<double> Governor::throttle(const Machine& machine, std::span<Tally> ops, bool rests,
                                         const RunOptions& options, const Rerun& rerun,
                                         RunResult& result) {
  const Clock& top = machine.clock;
  const double rest_s = rests ? top.seconds(top.cycles(machine.stack.harness.rest)) : 0;
  const RunAt run_at = [&](const Machine& slower) {
    constexpr std::size_t max_clocks = 32;
    if (launches_.size() > max_clocks) launches_.clear();
    RunOptions unrecorded = options;
    unrecorded.dram_log = nullptr;
    unrecorded.timeline = nullptr;
    return rerun(slower, unrecorded, launches_[slower.clock.hertz()]);
  };
  const double reach = options.is_rough                     ? 1
                       : options.fidelity == Fidelity::fast ? max_carry_over
                                                            : 0;
  const std::optional<double> hertz = hold_to_power_limit(machine, ops, rest_s, reach, run_at);
  const std::string tdp = format_si(machine.tdp_w, "W");
  if (hertz && *hertz < (min_speed + 0.5 / all_steps) * top.hertz()) {
    add_once(result.warnings,
             fmt::format("no clock keeps the power within the tdp of {}; it runs at the lowest, {}",
                         tdp, format_si(*hertz, "Hz")));
  } else if (rest_s > 0 && PowerCurve(machine, ops, 0).watts(1) > 1.05 * machine.tdp_w) {
    add_once(result.notes,
             fmt::format("so short a burst may draw more than the tdp of {}; for work "
                         "that goes on, --set stack.rest=0us",
                         tdp));
  }
  if (hertz && (options.timeline != nullptr || options.dram_log != nullptr)) {
    add_once(
        result.warnings,
        fmt::format("the power limit lowers the clock to {0:.0f} MHz, and the timeline and the "
                    "DRAM log show the run at {1}; for that clock, add --set clock={0:.0f}MHz "
                    "--set throttles=false",
                    *hertz / 1e6, format_si(top.hertz(), "Hz")));
  }
  return hertz;
}

void bound_throttled_energy(const Machine& machine, RunResult& result) {
  const double speed = speed_of(machine, machine.dma());
  const double volts =
      machine.technology.voltage_ratio(min_speed * speed) / machine.technology.voltage_ratio(speed);
  for (OpResult& op : result.ops) op.figures.energy_j *= volts * volts;
  result.total.energy_j *= volts * volts;
}

}  // namespace xsim
