#include "sim/runtime/power_limit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/units.hpp"
#include "sim/machine/costs.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

/// The lowest clock over the highest, and the steps between them.
constexpr double min_speed = 0.2;
constexpr double speed_step = 0.005;
/// A run stands if its own estimate would move the clock by less than this share.
constexpr double settled = 0.02;
constexpr int max_reruns = 3;

/// Estimates, from one run, the time and power of its ops at other clocks. It only picks the clock
/// to simulate.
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

/// Scales running sums, so that the parts still add up to the scaled whole.
void stretch(std::span<Count> parts, Cycles to, Cycles from) {
  for (Count sum = 0; Count & part : parts) {
    sum = checked_add(sum, part);
    part = scaled(sum, to, from) - scaled(sum - part, to, from);
  }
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
  stretch(tally.cycles.spent, to, from);
  for (Cycles* part :
       {&tally.transfer_cycles, &tally.host_cycles, &tally.simulated_cycles, &tally.hidden_cycles})
    *part = scaled(*part, to, from);
  tally.margin_cycles *= real(to) / real(from);
  for (const Component& component : machine.components) {
    const std::size_t index = machine.index_of(component);
    const std::span<Count> counters = tally.counters[index];
    const bool is_unit = component.role() <= Role::vector_unit;
    if (is_unit) stretch(counters.first(cause_names.size()), to, from);
    if (is_unit || component.clock.hertz() == slower.components[index].clock.hertz()) continue;
    for (std::size_t i = 0; i < counters.size(); ++i) {
      if (component.type->counters[i].name.ends_with("cycles"))
        counters[i] = scaled(counters[i], to, from);
    }
  }
  return tally;
}

using RunAt = std::function<std::vector<Tally>(const Machine& slower)>;

std::optional<double> hold_to_power_limit(const Machine& machine, std::span<Tally> ops,
                                          double rest_s, const RunAt& rerun) {
  const double top_hz = machine.clock.hertz();
  const PowerCurve first(machine, ops, rest_s);
  double wanted = first.sustained(min_speed, 1);
  if (wanted > 1 - speed_step) return std::nullopt;
  if (!rerun) {
    for (std::size_t op = 0; op < ops.size(); ++op) {
      const double longer_s = first.time_s(op, wanted) - first.time_s(op, 1);
      if (longer_s > 0) ops[op].add_waits(machine, Cause::busy, rounded(longer_s * top_hz));
    }
    return wanted * top_hz;
  }
  for (int reruns = 1;; ++reruns) {
    const double speed = std::round(wanted / speed_step) * speed_step;
    const Machine slower = at_clock(machine, speed * top_hz);
    const std::vector<Tally> tallies = rerun(slower);
    wanted = speed * PowerCurve(slower, tallies, rest_s).sustained(min_speed / speed, 1 / speed);
    if (std::abs(wanted - speed) > settled * speed && reruns < max_reruns) continue;
    for (std::size_t op = 0; op < ops.size(); ++op)
      ops[op] = restated(tallies[op], slower, machine);
    return slower.clock.hertz();
  }
}

void add_once(std::vector<std::string>& lines, const std::string& line) {
  if (std::ranges::count(lines, line) == 0) lines.push_back(line);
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
    return rerun(slower,
                 {.fidelity = options.fidelity,
                  .on_progress = options.on_progress,
                  .workers = options.workers,
                  .is_one_of_many = options.is_one_of_many},
                 launches_[slower.clock.hertz()]);
  };
  const std::optional<double> hertz =
      hold_to_power_limit(machine, ops, rest_s, options.is_rough ? RunAt() : run_at);
  const std::string tdp = format_si(machine.tdp_w, "W");
  if (hertz && *hertz < (min_speed + speed_step / 2) * top.hertz()) {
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
