#include "sim/compile/sharding.hpp"

#include <fmt/format.h>
#include <map>

#include "sim/ops/collective/collective.hpp"

namespace xsim {
namespace {

Count share_of(const ModelAxis& axis, Count chips) {
  using enum ModelAxis::Split;
  chips /= axis.groups;
  const bool divides = axis.extent % chips == 0;
  if (axis.split == evenly && !divides)
    throw ValueError(fmt::format("tensor_parallel, {}, must divide the model's {} {}", chips,
                                 axis.extent, axis.name));
  if (axis.split == evenly_or_replicated && !divides && chips % axis.extent != 0)
    throw ValueError(
        fmt::format("tensor_parallel, {}, must divide the model's {} {}, or be a multiple of them",
                    chips, axis.extent, axis.name));
  const Count own = round_up(ceil_div(axis.extent, chips), axis.grain);
  return axis.split == gathered ? product(own, chips) : own;
}

Count share_of(const Size& size, Count chips) {
  Count sum = size.constant();
  for (const auto& [axis, factor] : size.terms())
    sum = checked_add(sum, product(share_of(axis, chips), factor));
  return sum;
}

void split_axes(Workload& workload, Count chips) {
  for (Storage& storage : workload.storages.all()) {
    const bool splits_rows = !storage.shape.back().terms().empty();
    for (Size& extent : storage.shape) extent = share_of(extent, chips);
    if (splits_rows)
      check_row_length(storage.dtype,
                       "the width that tensor_parallel leaves a chip of " + storage.name,
                       storage.shape.back().whole());
  }
  for_each_task(workload, [&](const Op& /*op*/, Task& task) {
    for (TensorRef& tensor : task.tensors) tensor.offset = share_of(tensor.offset, chips);
    for (const Task::SplitSize& split : std::exchange(task.split_sizes, {}))
      split.set(task.shape, share_of(split.size, chips));
  });
}

/// An op that applies a collective to all of `result`, in place.
Op exchange_op(std::string name, CollectiveTask task, const Tensor& result,
               const Precision& precision) {
  for (const Count extent : result.shape) task.values = product(task.values, extent);
  const TensorRef values{result.storage};
  return {std::move(name),       task.name(), precision, {{task, {values, values}}}, 0,
          result.producer->where};
}

std::vector<Op> with_exchanges(const Stage& stage, const TensorGraph& graph, Count chips) {
  using enum CollectiveTask::Kind;
  std::vector<Op> ops;
  for (const Op& op : stage.ops) {
    ops.push_back(op);
    if (!op.exchange) continue;
    const CollectiveTask task = op.exchange->of == Exchange::Of::slices
                                    ? CollectiveTask{all_gather, chips, chips}
                                    : CollectiveTask{all_reduce, 1, chips};
    ops.push_back(
        exchange_op(op.exchange->name, task, graph.results_of(op).back(), op.exchange->precision));
  }
  return ops;
}

/// The last layer's result goes from each stage of the pipeline to the next. All sends are timed
/// as one over the network's outermost level.
void add_sends(TensorGraph& graph, std::size_t index, const Parallelism& split) {
  const Phase& phase = graph.workload().phases[index];
  const auto last = std::ranges::find(phase.stages, PipelinePlace::last, &Stage::place);
  const Op& sender = std::prev(last)->ops.back();
  const Op send =
      exchange_op(phase.name + ".stage_send", {CollectiveTask::Kind::send, 1, split.chips()},
                  graph.results_of(sender).back(), sender.precision);
  graph.edit().phases[index].stages.insert(last,
                                           {{send}, split.pipeline - 1, PipelinePlace::between});
}

/// The last chip of a pipeline needs its own copy of weights that it shares with the first.
void untie_ends(Workload& workload) {
  std::map<std::size_t, std::size_t> copies;
  const auto untie = [&](TensorRef& tensor) {
    Storage copy = workload.storages.of(tensor);
    if (copy.place != PipelinePlace::first) return;
    copy.place = PipelinePlace::last;
    if (!copies.contains(tensor.storage))
      copies[tensor.storage] = workload.storages.add(std::move(copy)).storage;
    tensor.storage = copies[tensor.storage];
  };
  for (Phase& phase : workload.phases) {
    for (Op& op : std::ranges::find(phase.stages, PipelinePlace::last, &Stage::place)->ops) {
      for (Task& task : op.tasks) std::ranges::for_each(task.tensors, untie);
    }
  }
}

}  // namespace

void shard(TensorGraph& graph) {
  const Parallelism& split = graph.workload().parallelism;
  if (split.tensor > 1) {
    split_axes(graph.edit(), split.tensor);
    graph.rewrite([&](const Stage& stage) { return with_exchanges(stage, graph, split.tensor); });
  }
  if (split.pipeline > 1) {
    untie_ends(graph.edit());
    for (std::size_t phase = 0; phase < graph.workload().phases.size(); ++phase)
      add_sends(graph, phase, split);
  }
}

}  // namespace xsim
