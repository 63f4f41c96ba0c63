#include "sim/studies/calibrate/fitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/errors.hpp"
#include "sim/studies/calibrate/host_charges.hpp"
#include "sim/studies/calibrate/local_model.hpp"

namespace xsim {
namespace {

/// Enough to tell stacks apart.
constexpr std::size_t max_rows_for_stacks = 48;
/// The share of the cost that a step or another stack must save to be worth taking.
constexpr double min_gain = 0.01;
/// Re-measuring all slopes costs about this many passes over the rows. Another round runs only if
/// the last gained enough to justify that.
constexpr Count passes_of_probes = 2;
constexpr double min_gain_of_round = 0.04;

using Times = std::vector<double>;

std::optional<Times> times_of(std::span<const Prediction> predictions) {
  if (!std::ranges::all_of(predictions, &Prediction::ran)) return std::nullopt;
  Times times(predictions.size());
  std::ranges::transform(predictions, times.begin(), &Prediction::time_us);
  return times;
}

/// Some stack keys affect only one kind of kernel.
bool may_bear_on(const Knob& knob, std::span<const Measurement> rows) {
  const auto lacks = [&](const char* kind) {
    return std::ranges::none_of(rows, [&](const Measurement& row) {
      return row.subject.op == kind || row.subject.op == "llm";
    });
  };
  if (knob.key() == "stack.score_instructions" || knob.key() == "stack.cache_instructions")
    return !lacks("attention");
  return knob.key() != "stack.result_instructions" || !lacks("matmul") || !lacks("ffn");
}

/// The search for one config's knobs over one set of rows.
class Search {
 public:
  Search(const FittedConfig& config, std::vector<Knob> knobs, std::vector<Measurement> rows,
         std::span<const Prediction> before, const FitOptions& options)
      : config_(config), knobs_(std::move(knobs)), rows_(std::move(rows)), options_(&options) {
    const Machine machine = config.machine();
    std::vector<HostCharges> charges;
    for (const Measurement& row : rows_) {
      model_.measured_us.push_back(row.time_us);
      charges.push_back(host_charges(machine, row.subject));
    }
    for (const Knob& knob : knobs_) {
      const std::optional<HostWork> work = knob.host_work();
      bool is_exact = work.has_value();
      Times& slopes = model_.slopes.emplace_back(rows_.size());
      for (std::size_t row = 0; work && row < rows_.size(); ++row) {
        slopes[row] = charges[row].at(static_cast<std::size_t>(*work)) * knob.range_us();
        // At the power limit, idle time raises the clock.
        constexpr double slight_share = 0.5;
        if (before[row].clock_hz < machine.clock.hertz() &&
            slopes[row] > slight_share * before[row].time_us)
          is_exact = false;
      }
      model_.is_exact.push_back(is_exact);
    }
    for (const Knob& knob : knobs_) flat_probes_.push_back(may_bear_on(knob, rows_) ? 0 : 2);
  }

  /// Keeps the slopes, which another stack changes little. `known` is what `config` predicts as it
  /// stands. False if some row does not run.
  bool start_from(const FittedConfig& config, std::span<const Prediction> known = {}) {
    config_ = config;
    const Machine machine = config.machine();
    model_.origin.clear();
    is_as_configured_.clear();
    for (const Knob& knob : knobs_) {
      const std::optional<double> position = knob.position_in(machine);
      const double within = std::clamp(position.value_or(0.5), 0.0, 1.0);
      is_as_configured_.push_back(position && std::abs(*position - within) < 1e-9);
      model_.origin.push_back(is_as_configured_.back() ? within : knob.snapped(within));
    }
    model_.at = model_.origin;
    const bool is_known = !known.empty() && std::ranges::count(is_as_configured_, false) == 0;
    const std::optional<Times> times = is_known ? times_of(known) : simulate(model_.at);
    if (times) model_.times_us = *times;
    return times.has_value();
  }

  /// Measures slopes by finite differences. A knob that had no effect is retried once in the other
  /// direction.
  void measure_slopes(double stride) {
    const std::vector<std::size_t> probed = knobs_to_probe();
    std::vector<Point> probes;
    probes.reserve(probed.size());
    for (const std::size_t knob : probed) probes.push_back(probe_of(knob, stride));
    const std::vector<std::optional<Times>> results = changes_at(probes);
    for (std::size_t i = 0; i < probed.size(); ++i) {
      const std::size_t knob = probed[i];
      const double moved = probes[i][knob] - model_.at[knob];
      const std::optional<Times>& times = results[i];
      Times slopes(rows_.size());
      for (std::size_t row = 0; times && moved != 0 && row < rows_.size(); ++row) {
        const double change = (*times)[row];
        // A smaller change is sampling noise.
        if (std::abs(change) > 1e-3 * model_.times_us[row]) slopes[row] = change / moved;
      }
      if (std::ranges::count(slopes, 0.0) == std::ssize(slopes)) {
        ++flat_probes_[knob];
      } else {
        model_.slopes[knob] = slopes;
      }
    }
  }

  void descend() {
    settle_exact_knobs(model_);
    for (Count round = 0; round < 8; ++round) {
      if (round > 0 && passes_ + passes_of_probes >= options_->passes) break;
      const double cost = model_.cost();
      measure_slopes(round == 0 ? 0.3 : 0.15);
      double reach = round == 0 ? 1 : 0.4;
      for (int steps = 0; steps < 3 && step(reach) && passes_ < options_->passes; ++steps) {
      }
      report(round);
      if (round > 0 && model_.cost() > (1 - min_gain_of_round) * cost) break;
    }
  }

  /// The cost that the linear model predicts is reachable, without simulating.
  [[nodiscard]] double reachable_cost() const { return model_.cost_at(model_.best_within(0.5)); }

  [[nodiscard]] Fit result(const Machine& original, std::string stack) const {
    Fit found{config_at(model_.at), std::move(stack), {}};
    const Machine fitted = found.config.machine();
    for (std::size_t i = 0; i < knobs_.size(); ++i) {
      const Knob& knob = knobs_[i];
      const bool has_effect = model_.has_effect(i);
      found.values.push_back({knob.key(), knob.text_in(original), knob.text_in(fitted),
                              knob.text_at(0), knob.text_at(1), has_effect,
                              has_effect && model_.pins(i),
                              model_.at[i] == 0 || model_.at[i] == 1});
    }
    return found;
  }

  /// Excludes host overheads that no row incurs.
  [[nodiscard]] std::size_t knobs_in_play() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < knobs_.size(); ++i)
      count += (model_.is_exact[i] ? model_.has_effect(i) : flat_probes_[i] < 2) ? 1 : 0;
    return count;
  }

 private:
  [[nodiscard]] FittedConfig config_at(const Point& point) const {
    FittedConfig config = config_;
    for (std::size_t i = 0; i < knobs_.size(); ++i) {
      if (point[i] != model_.origin[i] || !is_as_configured_[i])
        config = config.with(knobs_[i].at(point[i]));
    }
    return config;
  }

  /// None if the point's values make an invalid machine.
  [[nodiscard]] std::optional<Machine> machine_at(const Point& point) const {
    try {
      return config_at(point).machine();
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  /// None if the machine is invalid or some row does not run.
  std::optional<Times> simulate(const Point& point) {
    const std::optional<Machine> machine = machine_at(point);
    if (!machine) return std::nullopt;
    ++passes_;
    return times_of(predict(*machine, rows_, options_->fidelity, options_->workers));
  }

  /// As `simulate`, but returns the change in the times at each of `points`.
  std::vector<std::optional<Times>> changes_at(const std::vector<Point>& points) {
    std::vector<Machine> machines;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < points.size(); ++i) {
      std::optional<Machine> machine = machine_at(points[i]);
      if (!machine) continue;
      machines.push_back(std::move(*machine));
      places.push_back(i);
    }
    std::vector<std::optional<Times>> results(points.size());
    if (machines.empty()) return results;
    passes_ += passes_of_probes;
    const std::vector<Times> changes = predict_changes(
        config_at(model_.at).machine(), machines, rows_, options_->fidelity, options_->workers);
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (std::ranges::none_of(changes[i], [](double change) { return std::isnan(change); }))
        results[places[i]] = changes[i];
    }
    return results;
  }

  [[nodiscard]] std::vector<std::size_t> knobs_to_probe() const {
    std::vector<std::size_t> probed;
    for (std::size_t i = 0; i < knobs_.size(); ++i) {
      if (!model_.is_exact[i] && flat_probes_[i] < 2) probed.push_back(i);
    }
    return probed;
  }

  [[nodiscard]] Point probe_of(std::size_t knob, double stride) const {
    Point point = model_.at;
    const double from = point[knob];
    double end = from < 0.5 ? 1 : 0;
    if (flat_probes_[knob] > 0) {
      // Move the knob to the end of its range.
      point[knob] = from == 1 - end ? end : 1 - end;
      return point;
    }
    point[knob] = knobs_[knob].snapped(from + (end > from ? stride : -stride));
    if (std::abs(point[knob] - from) < 1e-9) point[knob] = end;
    return point;
  }

  [[nodiscard]] Point snapped(Point point, const Point& from) const {
    for (std::size_t i = 0; i < point.size(); ++i)
      point[i] = std::abs(point[i] - from[i]) < 1e-5 ? from[i] : knobs_[i].snapped(point[i]);
    return point;
  }

  void settle_exact_knobs(LocalModel& model) const {
    const Point best = snapped(model.best_within(0), model.at);
    model.times_us = model.times_at(best);
    model.at = best;
  }

  /// Shortens `reach` if the step fails. False if no step promises enough.
  bool step(double& reach) {
    const Point target = snapped(model_.best_within(reach), model_.at);
    if (model_.cost_at(target) > (1 - min_gain / 2) * model_.cost()) return false;
    double longest = 0;
    for (std::size_t i = 0; i < target.size(); ++i) {
      if (!model_.is_exact[i]) longest = std::max(longest, std::abs(target[i] - model_.at[i]));
    }
    if (const std::optional<Times> times = simulate(target)) {
      model_.learn(target, *times);
      LocalModel moved = model_;
      moved.at = target;
      moved.times_us = *times;
      settle_exact_knobs(moved);
      if (moved.cost() < model_.cost()) {
        model_ = moved;
        return true;
      }
    }
    reach = longest / 2;
    return true;
  }

  void report(Count round) const {
    if (!options_->on_step) return;
    std::vector<double> errors;
    errors.reserve(rows_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row)
      errors.push_back(error_pct(model_.times_us[row], model_.measured_us[row]));
    const ErrorSummary summary = summarise(errors);
    options_->on_step(fmt::format("round {}, {} passes: median error {:.1f}%, mean {:.1f}%",
                                  round + 1, passes_, summary.median_pct, summary.mean_pct));
  }

  FittedConfig config_;
  std::vector<Knob> knobs_;
  std::vector<Measurement> rows_;
  const FitOptions* options_;
  LocalModel model_;
  /// For each knob, whether the config's own value is within bounds, and so needs no override at
  /// the origin.
  std::vector<bool> is_as_configured_;
  std::vector<int> flat_probes_;
  Count passes_ = 0;
};

void must_start(Search& search, const FittedConfig& config, std::span<const Prediction> known) {
  if (!search.start_from(config, known)) {
    throw InputError(config.machine().where,
                     "free: once the values are moved into their bounds, the machine is not valid "
                     "or cannot run every row");
  }
}

/// Null if the config's own stack is as good as any.
const Node* best_stack(const FittedConfig& config, const FreeParameters& free,
                       std::span<const Measurement> rows, std::span<const Prediction> before,
                       const FitOptions& options) {
  std::vector<Measurement> sample;
  std::vector<Prediction> known;
  const std::size_t size = std::min(rows.size(), max_rows_for_stacks);
  for (std::size_t i = 0; i < size; ++i) {
    // Pick one row from each group at a varying offset, since tables often cycle through dtypes.
    const std::size_t first = i * rows.size() / size;
    const std::size_t row = first + scramble(i) % ((i + 1) * rows.size() / size - first);
    sample.push_back(rows[row]);
    known.push_back(before[row]);
  }
  Search search(config, free.knobs, sample, known, options);
  must_start(search, config, known);
  search.measure_slopes(0.3);
  double min_cost = (1 - min_gain) * search.reachable_cost();
  const Node* best = nullptr;
  Count tried = 0;
  const std::vector<Setting> own = config.machine().settings;
  for (const Node& stack : free.stacks) {
    const FittedConfig other = config.with_stack(stack);
    if (std::ranges::equal(other.machine().settings, own, {}, &Setting::text, &Setting::text) ||
        !search.start_from(other))
      continue;
    const double cost = search.reachable_cost();
    ++tried;
    if (cost < min_cost) std::tie(min_cost, best) = std::pair(cost, &stack);
  }
  if (options.on_step && tried > 0) {
    options.on_step(fmt::format("of {} stacks, {} fits best", tried + 1,
                                best != nullptr ? best->text : "the config's own"));
  }
  return best;
}

}  // namespace

Fit fit(const FittedConfig& config, const FreeParameters& free, std::span<const Measurement> rows,
        std::span<const Prediction> before, const FitOptions& options) {
  Search search(config, free.knobs, {rows.begin(), rows.end()}, before, options);
  if (search.knobs_in_play() > max_knobs) {
    throw InputError(
        free.knobs.back().where(),
        fmt::format("free: {} parameters bear on these rows, and a fit moves at most {}",
                    search.knobs_in_play(), max_knobs));
  }
  const Node* stack =
      free.stacks.empty() ? nullptr : best_stack(config, free, rows, before, options);
  if (stack != nullptr && !search.start_from(config.with_stack(*stack))) stack = nullptr;
  if (stack == nullptr) must_start(search, config, before);
  search.descend();
  return search.result(config.machine(), stack != nullptr ? stack->text : "");
}

}  // namespace xsim
