#include "sim/compile/streams.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/compile/backends/backends.hpp"
#include "sim/ops/matmul/matmul.hpp"

namespace xsim {
namespace {

/// A bit for each op of a group.
using OpSet = std::uint64_t;

/// At most this many neighbours run together, so that `fast` can sample and reuse each group.
constexpr std::size_t max_group = 16;
/// An op that repeats more often runs alone: every launch of a group is simulated.
constexpr Count max_repeats = 128;

/// An op in its order, and the earlier ones that it must wait for.
struct Step {
  Op* op;
  std::vector<std::size_t> after;
  Count repeats = 1;
};

std::vector<Step> steps_of_list(Phase& phase) {
  std::vector<Step> steps;
  steps.reserve(phase.stages.size());
  for (Stage& stage : phase.stages)
    steps.push_back({&stage.ops.front(), stage.after, stage.layers});
  return steps;
}

/// A model's ops wait for each other if one writes a storage that the other uses.
std::vector<Step> steps_of_layer(Stage& stage) {
  std::vector<Step> steps;
  std::map<std::size_t, std::vector<std::pair<std::size_t, bool>>> users;
  for (Op& op : stage.ops) {
    const std::size_t own = steps.size();
    Step& step = steps.emplace_back(Step{&op, {}});
    for (const Task& task : op.tasks) {
      const std::vector<TaskOperand> operands = task.shape.operands(op.precision);
      for (std::size_t i = 0; i < operands.size(); ++i) {
        auto& earlier = users[task.tensors[i].storage];
        for (const auto& [other, writes] : earlier) {
          if (other != own && (writes || operands[i].is_written())) step.after.push_back(other);
        }
        earlier.emplace_back(own, operands[i].is_written());
      }
    }
  }
  return steps;
}

class Scheduler {
 public:
  Scheduler(const Machine& machine, const Workload& workload)
      : workload_(workload),
        holds_early_blocks_(backend_of(machine).max_blocks(machine.stack.library) > 1) {}

  void schedule(const std::vector<Step>& steps) {
    for (std::size_t first = 0; first < steps.size();) {
      const std::vector<OpSet> ancestors = group_from(steps, first);
      if (ancestors.size() > 1) assign(std::span(steps).subspan(first), ancestors);
      first += std::max<std::size_t>(1, ancestors.size());
    }
  }

 private:
  /// Routing decides which experts are read, so those cannot be loaded early.
  [[nodiscard]] bool can_prefetch(const Step& step) const {
    const Task& task = step.op->tasks.front();
    return holds_early_blocks_ && workload_.overlap_key && step.repeats == 1 &&
           task.shape.as<MatmulTask>() != nullptr &&
           workload_.storages.of(task.tensors[1]).content == Content::weights;
  }

  /// For each op of the group that starts at `first`: those of the group that end before it starts.
  [[nodiscard]] std::vector<OpSet> group_from(const std::vector<Step>& steps,
                                              std::size_t first) const {
    std::vector<OpSet> ancestors;
    std::size_t size = 0;
    for (std::size_t i = 0; i < max_group && first + i < steps.size(); ++i) {
      const Step& step = steps[first + i];
      if (step.repeats > max_repeats) break;
      OpSet own = 0;
      for (const std::size_t earlier : step.after) {
        if (earlier >= first) own |= ancestors[earlier - first] | only(earlier - first);
      }
      ancestors.push_back(own);
      const bool is_beside_group = (~own & (only(size) - 1)) != 0;
      if (i == 0 || is_beside_group || (i == size && can_prefetch(step))) size = i + 1;
    }
    ancestors.resize(size);
    return ancestors;
  }

  /// An op follows the last op of a stream if it waits for that one, and so does whatever waits for
  /// that one later. Otherwise awaiting the stream would wait for too much.
  void assign(std::span<const Step> steps, const std::vector<OpSet>& ancestors) {
    std::vector<std::size_t> last_on;
    for (std::size_t i = 0; i < ancestors.size(); ++i) {
      const auto is_ancestor = [&](std::size_t other) { return (ancestors[i] & only(other)) != 0; };
      const auto can_follow = [&](std::size_t other) {
        return is_ancestor(other) && std::all_of(ancestors.begin() + static_cast<Count>(i) + 1,
                                                 ancestors.end(), [&](OpSet later) {
                                                   return (later & only(other)) == 0 ||
                                                          (later & only(i)) != 0;
                                                 });
      };
      const bool joins = std::all_of(ancestors.begin() + static_cast<Count>(i), ancestors.end(),
                                     [&](OpSet later) { return (~later & (only(i) - 1)) == 0; });
      StreamSlot slot{.opens = i == 0,
                      .closes = i + 1 == ancestors.size(),
                      .stream = std::ranges::find_if(last_on, can_follow) - last_on.begin(),
                      .prefetches = ancestors[i] != 0 && can_prefetch(steps[i]),
                      .fork = joins ? ++forks_ : forks_};
      std::set<Count> awaited;
      for (std::size_t other = 0; other < i; ++other) {
        if (is_ancestor(other)) awaited.insert(steps[other].op->slot.value().stream);
      }
      awaited.erase(slot.stream);
      slot.awaits.assign(awaited.begin(), awaited.end());
      if (slot.stream == std::ssize(last_on)) last_on.emplace_back();
      last_on[slot.stream] = i;
      steps[i].op->slot = std::move(slot);
    }
  }

  static OpSet only(std::size_t op) { return OpSet{1} << op; }

  const Workload& workload_;
  /// A CPU's core runs one thread, so a block that waits would only take it from others.
  bool holds_early_blocks_;
  Count forks_ = 0;
};

template <class AnyOp, class AnyWorkload>
std::vector<std::vector<AnyOp*>> groups_in(AnyWorkload& workload) {
  std::vector<std::vector<AnyOp*>> groups;
  for_each_op(workload, [&](AnyOp& op) {
    if (!op.slot) return;
    if (op.slot->opens) groups.emplace_back();
    groups.back().push_back(&op);
  });
  return groups;
}

}  // namespace

bool runs_on_streams(const Machine& machine, const Workload& workload) {
  return workload.overlaps && (workload.overlap_key || backend_of(machine).compiles_graphs());
}

std::vector<std::vector<const Op*>> stream_groups(const Workload& workload) {
  return groups_in<const Op>(workload);
}

std::vector<std::vector<Op*>> schedule_streams(const Machine& machine, Workload& workload) {
  if (!runs_on_streams(machine, workload)) return {};
  Scheduler scheduler(machine, workload);
  for (Phase& phase : workload.phases) {
    if (!workload.llm) scheduler.schedule(steps_of_list(phase));
    for (Stage& stage : phase.stages) {
      if (workload.llm) scheduler.schedule(steps_of_layer(stage));
    }
  }
  std::vector<std::vector<Op*>> groups = groups_in<Op>(workload);
  if (groups.empty() && workload.overlap_key)
    workload.warnings.push_back(workload.overlap_key->text() +
                                ": overlap has no effect, since no op can run beside another, or "
                                "load its weights early");
  return groups;
}

}  // namespace xsim
