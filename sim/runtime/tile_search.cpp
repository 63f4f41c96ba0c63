#include "sim/runtime/tile_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/base/text.hpp"
#include "sim/compile/harness.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/machine/arithmetic_path.hpp"
#include "sim/runtime/roofline.hpp"
#include "sim/runtime/trace_runner.hpp"

namespace xsim {
namespace {

/// A run simulates at most this many tilings, and only those estimated to be this near the best.
constexpr Count usual_candidates = 3;
constexpr double near_in_estimate = 1.15;
/// Without caches, a kernel this short costs so little that three times as many are tried.
constexpr double cheap_cycles = 30'000;
/// Behind caches, a few slices say too little of a matmul this short, and all cost little.
constexpr double brief_cycles = 10'000;
/// Of a longer one than this, a rough sample picks no better than the estimate. That is poorer for
/// cores that work from their caches.
constexpr double well_estimated_cycles = 150e3;
constexpr double well_estimated_cycles_from_caches = 20e6;
/// A tiling this near the roofline leaves no other enough to gain.
constexpr double near_the_roof = 1.12;
/// A rough sample is no better than this, so a smaller gain does not overrule the estimate.
constexpr double least_gain = 1.02;

/// The smallest sample fills all scratchpads several times, which takes seconds beyond this.
constexpr Count max_sampled_buffers = 512 * MiB;

/// Of tilings that differ only in their steps, the estimate picks well enough.
void keep_distinct(std::vector<Candidate>& ranked) {
  std::set<std::string> seen;
  std::erase_if(ranked, [&](const Candidate& candidate) {
    Tiling outline = candidate.tiling;
    std::erase_if(outline.keys, [](const auto& key) {
      return key.first == "tile_k" || key.first == "stages" || key.first == "resident" ||
             key.first == "group";
    });
    return !seen.insert(outline.text()).second;
  });
}

bool fits(const Machine& machine, const Op& op, Task task, const Tiling& tiling) {
  task.tiling = tiling;
  try {
    return !rank_tilings(machine, op, task, 1).empty();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string tiling_key(const Machine& machine, const Task& task, const Op& op) {
  const ArithmeticPath path = path_for(machine, op.precision.activations);
  const bool multiplies = std::holds_alternative<MatmulTask>(task.shape) ||
                          std::holds_alternative<AttentionTask>(task.shape) ||
                          std::holds_alternative<LayerTask>(task.shape);
  return signature_of(task, op) +
         (multiplies && path.is_fallback ? " as " + std::string(info(path.dtype).name) : "");
}

Workload alone(const Workload& workload, const Op& op, Task task, const Tiling& tiling) {
  AttentionTask* attention = std::get_if<AttentionTask>(&task.shape);
  if (auto* layer = std::get_if<LayerTask>(&task.shape)) attention = &layer->attention;
  if (attention != nullptr && attention->kv_growth > 0)
    attention->kv_len = (attention->kv_len + attention->kv_capacity) / 2;
  task.tiling = tiling;
  const Op single{op.name,  op.kind, op.precision, {std::move(task)}, 0,
                  op.where, 0,       op.threads,   op.strategy};
  return {workload.name,         workload.source, {{{{{single}, 1}}, 1}},
          workload.memory_bytes, std::nullopt,    std::nullopt};
}

Tiling search_tiling(const Machine& machine, const Workload& workload, const Op& op,
                     const Task& task) {
  std::vector<Candidate> ranked = rank_tilings(machine, op, task, 4 * usual_candidates);
  const double estimate = ranked.front().cycles;
  const bool is_cheap = machine.cache_capacity() == 0 && estimate < cheap_cycles;
  const bool is_cached_matmul =
      machine.cache_capacity() > 0 && std::holds_alternative<MatmulTask>(task.shape);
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
  const Component& buffers = machine.require(Role::scratchpad);
  const bool is_too_costly =
      !machine.works_from_caches && buffers.count * buffers.can.capacity > max_sampled_buffers;
  const bool is_long_matmul =
      is_cached_matmul && estimate > (machine.works_from_caches ? well_estimated_cycles_from_caches
                                                                : well_estimated_cycles);
  if (ranked.size() == 1 || is_too_costly || is_long_matmul || (is_credible && estimate <= floor))
    return best->tiling;
  double least = 0;
  for (const Candidate& candidate : ranked) {
    Trace trace = map_workload(machine, alone(workload, op, task, candidate.tiling)).trace;
    // The host takes as long whatever the tiling.
    std::erase_if(trace.main.statements,
                  [](const Statement& statement) { return statement.verb == Verb::host; });
    const double cycles =
        real(run_trace(machine, trace, {.is_rough = !is_brief}, 0).tallies.front().cycles.total());
    // Behind caches a rough sample errs as much as the estimate does, so both count.
    const double score =
        machine.cache_capacity() > 0 && !is_brief ? std::sqrt(cycles * candidate.cycles) : cycles;
    if (least == 0 || least_gain * score < least) {
      least = score;
      best = &candidate;
    }
    if (least <= floor) break;
  }
  return best->tiling;
}

std::vector<std::string> choose_tilings(const Machine& machine, Workload& workload,
                                        const SavedTilings* saved, TilingBook* chosen,
                                        const Workers& workers) {
  bool has_any = false;
  std::set<std::string> warnings;
  const auto take_saved = [&](const Op& op, Task& task, const std::string& key) {
    const bool has_own = saved->tilings.contains(key);
    const std::string plain = signature_of(task, op);
    const auto is_of_task = [&](const auto& entry) {
      return entry.first == plain || entry.first.starts_with(plain + " as ");
    };
    if (std::ranges::none_of(saved->tilings, is_of_task)) return;
    has_any = true;
    if (!task.tiling.keys.empty()) return;
    if (has_own && fits(machine, op, task, saved->tilings.at(key))) {
      task.tiling = saved->tilings.at(key);
      return;
    }
    warnings.insert(
        fmt::format("the saved tiling of {} {}, so another was searched for", quote(op.name),
                    has_own ? "does not fit this machine" : "is for another stack.fallback_dtype"));
  };
  add_harness_tasks(machine.stack, workload);
  std::map<std::string, std::size_t> numbers;
  std::vector<std::pair<const Op*, const Task*>> distinct;
  const auto number_of = [&](const Op& op, const Task& task) {
    return numbers.try_emplace(tiling_key(machine, task, op) + task.tiling.text(), numbers.size())
        .first->second;
  };
  for_each_task(workload, [&](const Op& op, Task& task) {
    if (saved != nullptr) take_saved(op, task, tiling_key(machine, task, op));
    if (number_of(op, task) == distinct.size()) distinct.emplace_back(&op, &task);
  });
  const auto found = job_values(workers, distinct.size(), [&](std::size_t i) {
    return search_tiling(machine, workload, *distinct[i].first, *distinct[i].second).keys;
  });
  for_each_task(workload, [&](const Op& op, Task& task) {
    task.tiling = {found[number_of(op, task)]};
    if (chosen != nullptr) chosen->emplace(tiling_key(machine, task, op), task.tiling);
  });
  add_warmups(machine, workload);
  if (saved != nullptr && !has_any)
    return {"the saved tilings are for other shapes or dtypes, so none was used"};
  if (saved != nullptr && !saved->machine.empty() && saved->machine != machine.name)
    warnings.insert("the saved tilings were tuned for " + quote(saved->machine));
  return {warnings.begin(), warnings.end()};
}

}  // namespace xsim
