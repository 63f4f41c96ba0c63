#include "sim/runtime/tile_search.hpp"

#include <algorithm>
#include <cereal/types/variant.hpp>
#include <set>

#include "sim/compile/backends/backend.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/runtime/roofline.hpp"
#include "sim/runtime/trace_runner.hpp"

namespace xsim {
namespace {

/// A run simulates at most this many tilings, and only those estimated to be this near the best.
constexpr Count usual_candidates = 3;
constexpr double near_in_estimate = 1.15;
/// Without caches, a kernel this short costs so little that three times as many are tried.
constexpr double cheap_cycles = 30'000;
/// Behind caches, a rough sample is too inaccurate for a matmul this short, and `fast` is cheap.
constexpr double brief_cycles = 10'000;
/// The search stops at a tiling within this factor of the roofline.
constexpr double near_the_roof = 1.12;
/// A smaller gain is within a rough sample's error, and does not overrule the estimate.
constexpr double min_gain = 1.02;

/// The smallest sample fills all scratchpads several times, which takes seconds beyond this.
constexpr Count max_sampled_buffers = 512 * MiB;

/// Keeps only the best estimate among tilings that differ only in tile_k, stages and the like.
void keep_distinct(std::vector<Candidate>& ranked) {
  std::set<decltype(Tiling::keys)> seen;
  std::erase_if(ranked, [&](const Candidate& candidate) {
    Tiling outline = candidate.tiling;
    std::erase_if(outline.keys, [](const auto& key) {
      return key.first == "tile_k" || key.first == "stages" || key.first == "resident" ||
             key.first == "group";
    });
    return !seen.insert(outline.keys).second;
  });
}

/// What a search sees of a task besides its signature.
std::vector<Count> layout_of(const Workload& workload, const Op& op, const Task& task) {
  const Work work = task.shape.work(op.precision, 0);
  std::vector<Count> layout{workload.memory_bytes, work.flops(), work.read_bytes, work.write_bytes};
  for (const TensorRef& tensor : task.tensors) layout.push_back(tensor.address(0, 0));
  for (const TaskOperand& operand : task.shape.operands(op.precision))
    layout.insert(layout.end(), operand.shape.begin(), operand.shape.end());
  return layout;
}

}  // namespace

Workload alone(const Workload& workload, const Op& op, Task task, const Tiling& tiling) {
  task.shape.skip_to_middle();
  task.tiling = tiling;
  const Op single{op.name,  op.kind, op.precision, {std::move(task)}, 0,
                  op.where, 0,       op.threads,   op.strategy};
  return {.name = workload.name,
          .source = workload.source,
          .phases = {{{{{single}, 1}}, 1}},
          .memory_bytes = workload.memory_bytes};
}

Tiling search_tiling(const Machine& machine, const Workload& workload, const Op& op,
                     const Task& task) {
  std::vector<Candidate> ranked = rank_tilings(machine, op, task, 4 * usual_candidates);
  const double estimate = ranked.front().cycles;
  const bool is_cheap = machine.cache_capacity() == 0 && estimate < cheap_cycles;
  const bool is_cached_matmul =
      machine.cache_capacity() > 0 && task.shape.as<MatmulTask>() != nullptr;
  const bool is_brief = is_cached_matmul && estimate < brief_cycles;
  std::erase_if(ranked, [&](const Candidate& other) {
    return other.cycles > (is_cheap ? 2 : near_in_estimate) * estimate;
  });
  if (!is_cheap && !is_brief) keep_distinct(ranked);
  ranked.resize(std::min<std::size_t>(ranked.size(), (is_cheap ? 3 : 1) * usual_candidates));
  const Work work = work_of(alone(workload, op, task, {}).phases[0].stages[0].ops[0], 0);
  const double floor =
      near_the_roof * (roof_of(machine, work, op.precision, true).time_s() * machine.clock.hertz() +
                       real(machine.clock.cycles(machine.stack.host.launch_overhead)));
  const Candidate* best = &ranked.front();
  // The estimate pools a memory's ports, so there it may be far too low.
  const bool is_credible = machine.require(Role::memory).can.write_port == 0;
  const Backend::Traits& traits = backend_of(machine).traits();
  const Component& buffers = machine.require(Role::scratchpad);
  const bool is_too_costly =
      traits.has_scratchpad && buffers.count * buffers.can.capacity > max_sampled_buffers;
  const bool is_long_matmul = is_cached_matmul && estimate > traits.well_estimated_cycles;
  if (ranked.size() == 1 || is_too_costly || is_long_matmul || (is_credible && estimate <= floor))
    return best->tiling;
  double minimum = 0;
  LaunchMemo launches;
  for (const Candidate& candidate : ranked) {
    Trace trace = map_workload(machine, alone(workload, op, task, candidate.tiling)).trace;
    // The host's time does not depend on the tiling.
    std::erase_if(trace.main.statements,
                  [](const Statement& statement) { return statement.verb == Verb::host; });
    const double cycles = real(run_trace(machine, trace, {.is_rough = !is_brief}, launches, 0)
                                   .tallies.front()
                                   .cycles.total());
    // Behind caches a rough sample errs as much as the estimate does, so both count.
    const double score =
        machine.cache_capacity() > 0 && !is_brief ? std::sqrt(cycles * candidate.cycles) : cycles;
    if (minimum == 0 || min_gain * score < minimum) {
      minimum = score;
      best = &candidate;
    }
    if (minimum <= floor) break;
  }
  return best->tiling;
}

std::vector<Tiling> TilingMemo::search(const Machine& machine, const Workload& workload,
                                       std::span<const TaskOfOp> tasks, const Workers& workers) {
  constexpr std::size_t max_tilings = 16'384;
  if (found_.size() > max_tilings) found_.clear();
  const auto key_of = [&](const TaskOfOp& of) {
    return std::pair(tiling_key(machine, *of.task, *of.op) + of.task->tiling.text(),
                     layout_of(workload, *of.op, *of.task));
  };
  std::vector<TaskOfOp> unknown;
  std::ranges::copy_if(tasks, std::back_inserter(unknown),
                       [&](const TaskOfOp& of) { return !found_.contains(key_of(of)); });
  reused_ += std::ssize(tasks) - std::ssize(unknown);
  auto choices = job_values(workers, unknown.size(), [&](std::size_t i) {
    return search_tiling(machine, workload, *unknown[i].op, *unknown[i].task).keys;
  });
  for (std::size_t i = 0; i < unknown.size(); ++i)
    found_[key_of(unknown[i])] = {std::move(choices[i])};
  std::vector<Tiling> tilings;
  tilings.reserve(tasks.size());
  for (const TaskOfOp& of : tasks) tilings.push_back(found_.at(key_of(of)));
  return tilings;
}

}  // namespace xsim
