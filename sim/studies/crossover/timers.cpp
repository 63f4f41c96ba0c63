#include "sim/studies/crossover/timers.hpp"

#include <algorithm>
#include <cereal/types/optional.hpp>

#include "sim/base/units.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/compile/placement/placement.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/machine/arithmetic_path.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/runtime/simulator.hpp"
#include "sim/studies/kernels/suite.hpp"

namespace xsim {
namespace {

double busy_share(const RunResult& result, const Machine& machine, Role role) {
  const Component* unit = machine.find(role);
  const auto found = std::ranges::find(result.components, unit != nullptr ? unit->name : "",
                                       &ComponentResult::name);
  return found == result.components.end()
             ? 0
             : real(found->counters.front().second) / real(unit->count);
}

bool multiplies_on_lanes(const Workload& workload, const Machine& machine) {
  bool on_lanes = true;
  for_each_op(workload, [&](const Op& op) {
    on_lanes &= path_for(machine, op.precision.matmul_input()).on_lanes;
  });
  return on_lanes;
}

TimeLimiter limit_of(const RunResult& result, const Machine& machine, const Workload& workload) {
  if (result.total.bottleneck == Bottleneck::overhead) return {"the cost of the calls"};
  if (result.total.bottleneck == Bottleneck::memory) {
    if (result.total.bandwidth_utilization() > 0.6) return {"the memory's bandwidth"};
    return {"the wait for operands"};
  }
  if (multiplies_on_lanes(workload, machine) || busy_share(result, machine, Role::vector_unit) >
                                                    busy_share(result, machine, Role::matrix_unit))
    return {"the vector lanes", true};
  return {"the " + std::string(backend_of(machine).matrix_units()), true};
}

/// Leaves out the phase of a model that the metric does not cover. Returns the steps that a time is
/// divided by.
Count keep_phase_of(Metric metric, Workload& workload) {
  if (metric == Metric::ttft) workload.phases.resize(1);
  if (metric != Metric::tpot) return 1;
  if (workload.phases.size() < 2)
    throw InputError({"--metric"}, "tpot needs a model that generates at least two tokens");
  workload.phases.front().steps = 0;
  return workload.llm.value().output_tokens - 1;
}

Trial simulated(const Variant& variant, const Axis& axis, Count value, Metric metric,
                Fidelity fidelity) {
  const Machine machine = variant.machine_at(axis, value);
  Workload workload = variant.workload_at(axis, value);
  const bool fits = has_room(machine, workload);
  const double steps = real(keep_phase_of(metric, workload));
  // One that does not fit cannot win, so a rough time will do.
  const RunResult result = simulate(machine, workload,
                                    {.fidelity = fidelity,
                                     .is_rough = !fits && fidelity == Fidelity::fast,
                                     .is_one_of_many = metric != Metric::energy});
  const Figures& total = result.total;
  const double cost = metric == Metric::energy ? total.energy_j : total.time_s / steps;
  if (cost <= 0) return {"the machine spends no energy on it"};
  Trial trial{
      .reason = "",
      .cost = cost,
      .arithmetic_intensity = total.arithmetic_intensity(),
      .limit = metric == Metric::energy ? TimeLimiter() : limit_of(result, machine, workload),
      .margin = cost * share(total.margin_s, total.time_s),
      .time_s = total.time_s / steps,
      .obstacle = fits ? "" : no_room};
  if (!variant.offload) return trial;
  const auto [link_s, driver_s] = offload_time(
      *variant.offload, load_machine(variant.host_config, variant.machine_changes), workload);
  if (std::max(link_s, driver_s) > trial.time_s)
    trial.limit =
        link_s > driver_s ? TimeLimiter{"the link"} : TimeLimiter{"the driver's overheads", true};
  trial.cost = trial.time_s += link_s + driver_s;
  return trial;
}

Trial native(const Variant& variant, const Axis& axis, Count value, Count& noisy) {
  if (variant.offload) return {"--measure has no kernels for an accelerator"};
  const Workload workload = variant.workload_at(axis, value);
  const kernels::SuiteResult result = kernels::run_suite(workload, {.seconds = 0.05});
  if (!result.skipped.empty()) return {result.skipped.front().second};
  Trial trial;
  Work work;
  for (const kernels::KernelResult& kernel : result.kernels) {
    if (!kernel.timing) return {result.failure()};
    trial.time_s += real(kernel.count) * kernel.timing->median_s;
    work.add(kernel.work, kernel.count);
  }
  trial.arithmetic_intensity = share(real(work.flops()), real(work.bytes()));
  trial.cost = trial.time_s;
  noisy += result.noisy();
  return trial;
}

/// Whether a measured row matches `wanted`. The row may set options that `wanted` leaves open.
bool is_run_of(const Op& wanted, Op row) {
  if (wanted.threads == 0) row.threads = 0;
  if (wanted.strategy == Strategy::automatic && row.strategy != Strategy::library)
    row.strategy = Strategy::automatic;
  (row.kind == "attention" ? row.precision.weights : row.precision.kv) =
      row.kind == "attention" ? wanted.precision.weights : wanted.precision.kv;
  return std::ranges::equal(wanted.tasks, row.tasks, [&](const Task& one, const Task& other) {
    return signature_of(one, wanted) == signature_of(other, row);
  });
}

/// By value: the last row that is a run of the variant.
std::map<Count, Trial> recorded(const Variant& variant, const Axis& axis,
                                const Measurements& file) {
  std::map<Count, Trial> trials;
  for (const Measurement& row : file.rows) {
    if (!row.subject.workload || row.subject.workload->llm) continue;
    const Op& op = row.subject.workload->phases.front().stages.front().ops.front();
    const Node* cell = op.keys ? op.keys->find(axis.name == "size" ? "m" : axis.name) : nullptr;
    const Count value = cell != nullptr ? parse_count(cell->text) : 1;
    if (value < axis.from || value > axis.to) continue;
    const Trial trial = or_reason([&] {
      const Workload wanted = variant.workload_at(axis, value);
      const Stage& stage = wanted.phases.front().stages.front();
      const Work work = work_of(op, 0);
      return Trial{is_run_of(stage.ops.front(), op) ? "" : "another op",
                   real(stage.layers) * row.time_us / 1e6,
                   share(real(work.flops()), real(work.bytes()))};
    });
    if (trial.reason.empty()) trials[value] = trial;
  }
  return trials;
}

}  // namespace

Timer simulated_timer(const Axis& axis, Metric metric, Fidelity fidelity, const Workers& workers) {
  return {[=](const std::vector<TrialRequest>& requests) {
            return job_values(workers, requests.size(), [&](std::size_t job) {
              const TrialRequest& own = requests[job];
              return or_reason(
                  [&] { return simulated(*own.variant, axis, own.value, metric, fidelity); });
            });
          },
          [=](const TrialRequest& request) {
            try {
              const Variant sized = request.variant->at(axis, request.value);
              return has_room(sized.machine(), sized.workload());
            } catch (const InputError&) {
              return false;
            }
          }};
}

Timer native_timer(const Axis& axis, Count& noisy) {
  if (axis.scope == KeyScope::machine)
    throw InputError({"--measure"}, "this computer's hardware cannot be varied");
  return {[axis, &noisy](const std::vector<TrialRequest>& requests) {
    std::vector<Trial> trials;
    trials.reserve(requests.size());
    for (const TrialRequest& request : requests)
      trials.push_back(
          or_reason([&] { return native(*request.variant, axis, request.value, noisy); }));
    return trials;
  }};
}

Curve recorded_curve(const Contest& contest, const Axis& axis, const Measurements& of_baseline,
                     const Measurements& of_variant) {
  const Node* ops = contest.baseline.document.find("ops");
  if (axis.scope != KeyScope::op || ops == nullptr || ops->children.size() != 1)
    throw InputError(
        {"--measurements"},
        "a row is one op, so this needs a workload of one op and an axis among its sizes");
  Curve curve;
  if (contest.question == "device" && of_baseline.device == of_variant.device) return curve;
  const std::map<Count, Trial> variants = recorded(contest.variant, axis, of_variant);
  for (const auto& [value, trial] : recorded(contest.baseline, axis, of_baseline)) {
    if (variants.contains(value)) curve.points.emplace(value, TrialPair{trial, variants.at(value)});
  }
  return curve;
}

}  // namespace xsim
