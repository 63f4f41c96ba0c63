#include "sim/compile/placement/stays.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace xsim {
namespace {

/// What the ops of a phase do with one storage.
struct Use {
  const Op* first_op = nullptr;
  const Op* last_op = nullptr;
  /// The end of the furthest operand.
  Count extent = 0;
  /// The compulsory bytes of all runs.
  double traffic = 0;
  bool is_written = false;
};

std::map<std::size_t, Use> uses_in(const Phase& phase) {
  std::map<std::size_t, Use> uses;
  const auto add = [&](const Op& op, const Task& task, double runs) {
    const Work work = task.shape.work(op.precision, phase.steps / 2);
    const std::vector<TaskOperand> operands = task.shape.operands(op.precision);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool writes = operands[i].is_written();
      Use& use = uses.try_emplace(task.tensors[i].storage, Use{&op}).first->second;
      use.last_op = &op;
      use.extent = std::max(use.extent, task.tensors[i].offset.whole() + operands[i].bytes());
      use.traffic +=
          runs * real(std::min(operands[i].bytes(), writes ? work.write_bytes : work.read_bytes));
      use.is_written |= writes;
    }
  };
  for (const Stage& stage : phase.stages) {
    for (const Op& op : stage.ops) {
      for (const Task& task : op.tasks) add(op, task, real(stage.layers) * real(phase.steps));
    }
  }
  return uses;
}

std::vector<std::size_t> moments_between(std::size_t first, std::size_t end) {
  std::vector<std::size_t> moments(end - first);
  std::iota(moments.begin(), moments.end(), first);
  return moments;
}

/// The inputs and the results of a step are live throughout it, and pass through the memory.
void add_activations(const TensorGraph& graph, std::size_t phase,
                     const std::map<std::size_t, Use>& uses, Stays& stays) {
  const std::size_t start = stays.ops.size();
  std::map<std::size_t, std::vector<Tensor>> by_storage;
  for (Tensor& tensor : graph.tensors_in(phase))
    by_storage[tensor.storage].push_back(std::move(tensor));
  for (const auto& [index, tensors] : by_storage) {
    const Storage& storage = graph.workload().storages.all()[index];
    if (storage.content != Content::activations) continue;
    const Use& use = uses.at(index);
    Stay& stay = stays.all.emplace_back(Stay{index, phase, std::min(use.extent, storage.bytes())});
    const bool is_input = tensors.front().producer == nullptr;
    const bool is_result = storage.is_output || tensors.back().consumers.empty();
    if (!is_input && !is_result) stay.saved_bytes = use.traffic;
    std::size_t end = 0;
    for (const Tensor& tensor : tensors) {
      // Several tasks may each write a part of a storage, so an unread write stays live until the
      // next.
      const std::size_t last = &tensor == &tensors.back() && is_result
                                   ? graph.task_order(phase).size() - 1
                               : tensor.consumers.empty() ? (&tensor)[1].first_task
                                                          : tensor.last_task;
      for (end = std::max(end, tensor.first_task); end <= last; ++end)
        stay.moments.push_back(start + end);
    }
  }
}

/// A model writes its own KV cache. All else is copied in first, which a pipeline would repeat for
/// each micro-batch.
Stay lasting_stay(const Workload& workload, std::size_t index, const Use& use) {
  const Storage& storage = workload.storages.all()[index];
  Stay stay{index, std::nullopt, bytes_on_a_chip(workload, storage)};
  if (workload.llm && use.is_written) {
    stay.saved_bytes = use.traffic;
  } else if (!use.is_written && workload.parallelism.pipeline == 1) {
    stay.saved_bytes = std::max(0.0, use.traffic - real(stay.bytes));
    stay.loaded_before = use.first_op;
  }
  return stay;
}

bool follows_in_group(const std::vector<const Op*>& ops, std::size_t moment) {
  const std::optional<StreamSlot>& slot = ops[moment]->slot;
  return slot && (!slot->opens || (moment > 0 && ops[moment - 1] == ops[moment]));
}

/// Ops that may work at once have no order, so what is live during one is live during all.
void widen_over_forks(const std::vector<const Op*>& ops, Stay& stay) {
  const auto is_in_one_fork = [&](std::size_t one, std::size_t other) {
    const std::optional<StreamSlot>& own = ops[one]->slot;
    const std::optional<StreamSlot>& others = ops[other]->slot;
    return own && others && own->fork == others->fork;
  };
  std::vector<std::size_t> moments;
  for (std::size_t moment : stay.moments) {
    if (!moments.empty() && moment <= moments.back()) continue;
    while (moment > 0 && is_in_one_fork(moment - 1, moment)) --moment;
    for (moments.push_back(moment); moment + 1 < ops.size() && is_in_one_fork(moment, moment + 1);)
      moments.push_back(++moment);
  }
  stay.moments = std::move(moments);
}

}  // namespace

Count bytes_on_a_chip(const Workload& workload, const Storage& storage) {
  const Parallelism& split = workload.parallelism;
  if (storage.content == Content::activations || storage.place != PipelinePlace::spread)
    return storage.total_bytes();
  const Count copies = storage.content == Content::kv_cache ? split.micro_batches : 1;
  return rounded(real(storage.total_bytes()) * real(copies) * split.fullest_stage);
}

Stays find_stays(const TensorGraph& graph) {
  const Workload& workload = graph.workload();
  Stays stays;
  std::map<std::size_t, Use> lasting;
  for (std::size_t phase = 0; phase < workload.phases.size(); ++phase) {
    std::map<std::size_t, Use> uses = uses_in(workload.phases[phase]);
    add_activations(graph, phase, uses, stays);
    std::ranges::copy(graph.task_order(phase), std::back_inserter(stays.ops));
    for (const auto& [storage, use] : uses) {
      if (workload.storages.all()[storage].content == Content::activations) continue;
      const auto [known, is_new] = lasting.try_emplace(storage, use);
      if (!is_new) known->second.traffic += use.traffic;
    }
  }
  std::map<const Op*, std::vector<std::size_t>> moments_of;
  for (std::size_t moment = 0; moment < stays.ops.size(); ++moment)
    moments_of[stays.ops[moment]].push_back(moment);
  for (const auto& [storage, use] : lasting) {
    Stay& stay = stays.all.emplace_back(lasting_stay(workload, storage, use));
    // A model needs all of its weights in every step.
    stay.moments = workload.llm ? moments_between(0, stays.ops.size())
                                : moments_between(moments_of[use.first_op].front(),
                                                  moments_of[use.last_op].back() + 1);
    // The preloads of ops on streams all run before the first of them.
    while (!workload.llm && stay.saved_bytes > 0 &&
           follows_in_group(stays.ops, stay.moments.front()))
      stay.moments.insert(stay.moments.begin(), stay.moments.front() - 1);
  }
  for (Stay& stay : stays.all) widen_over_forks(stays.ops, stay);
  return stays;
}

}  // namespace xsim
