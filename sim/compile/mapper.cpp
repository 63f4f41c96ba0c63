#include "sim/compile/mapper.hpp"

#include <algorithm>
#include <map>

#include "sim/compile/backends/backends.hpp"
#include "sim/compile/lowering/copy_kernel.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

Mapping map_with(const Task& task, TaskContext context, const Expr& layer) {
  for (const TensorRef& tensor : task.tensors) {
    const Expr choice = tensor.choices > 1 ? random(tensor.seed + tensor.first_layer + layer +
                                                        context.step * TensorRef::seeds_per_step,
                                                    tensor.choices)
                                           : Expr(0);
    context.tensors.push_back(tensor.base + layer * tensor.per_layer +
                              context.step * tensor.per_step + choice * tensor.per_choice);
  }
  context.pins = task.pins;
  if (std::ranges::any_of(task.tensors, &TensorRef::store)) {
    const std::vector<TaskOperand> operands = task.shape.operands(context.op->precision);
    const Count all = task.shape.work(context.op->precision, 0).bytes();
    for (std::size_t i = 0; i < operands.size(); ++i)
      context.operands.push_back({task.tensors[i].store, std::min(all, operands[i].bytes())});
  }
  Mapping mapping;
  task.shape.map(context, mapping);
  return mapping;
}

Mapping map_preload(const Preload& preload, const TaskContext& context) {
  CopyKernel copy("preload", {1, 1, preload.bytes}, Dtype::int8, Dtype::int8, context);
  const Expr from = copy.kernel().tensor("from", preload.from.base);
  const Expr to = copy.kernel().tensor("to", preload.to.base);
  return copy.write(
      [&](const StreamTile& tile) { return tile.in(from, Dtype::int8, preload.bytes); },
      [&](const StreamTile& tile) { return tile.in(to, Dtype::int8, preload.bytes); });
}

class Mapper {
 public:
  Mapper(const Machine& machine, const Workload& workload)
      : machine_(machine), workload_(workload), main_(mapped_.trace.main) {}

  MappedWorkload map() {
    mapped_.trace.source = workload_.source;
    for (const Phase& phase : workload_.phases) {
      for (const Stage& stage : phase.stages) {
        for (const Op& op : stage.ops) {
          numbers_[&op] = mapped_.trace.ops.size();
          mapped_.trace.ops.push_back({op.name, op.kind, phase.name});
        }
      }
    }
    mapped_.tilings.resize(numbers_.size());
    mapped_.occupancies.resize(numbers_.size());
    for (const Phase& phase : workload_.phases) {
      // A model's weights stay from step to step.
      if (workload_.llm) {
        for (const Stage& stage : phase.stages) add_preloads(phase, stage);
      }
      main_.loop("token", 0, phase.steps, 1, [&](const Expr& step) {
        add_loops(phase, phase.schedule(), step, std::vector<Expr>(phase.stages.size(), 0));
        if (workload_.llm && workload_.llm->generates) end_step();
      });
    }
    link_and_check(mapped_.trace);
    return std::move(mapped_);
  }

 private:
  void end_step() {
    const Parallelism& split = workload_.parallelism;
    if (host_cycles(machine_, HostWork::sequence) > 0)
      main_.loop("sequence", 0, ceil_div(workload_.llm->batch, split.data * split.micro_batches), 1,
                 [&](const Expr&) { spend(HostWork::sequence, true); });
    spend(HostWork::sampling, true);
    spend(HostWork::preparation, true);
  }

  /// `layers` holds, for each stage, how many times it has already run in this step.
  void add_loops(const Phase& phase, const std::vector<LayerLoop>& loops, const Expr& step,
                 std::vector<Expr> layers) {
    for (const LayerLoop& loop : loops) {
      // A listed op is a stage of its own, whose repeats stay on its stream.
      const Op* listed = workload_.llm ? nullptr : &phase.stages[loop.stages.front()].ops.front();
      if (listed != nullptr) {
        prepare_listed(phase, loop.stages.front());
        enter_stream(*listed);
      }
      const char* name = !workload_.llm ? "repeat" : loop.loops.empty() ? "layer" : "group";
      main_.loop(name, 0, loop.times, 1, [&](const Expr& iteration) {
        for (const std::size_t stage : loop.stages)
          add_stage(phase, stage, step, layers[stage] + iteration);
        if (loop.loops.empty()) return;
        std::vector<Expr> inside = layers;
        for (std::size_t stage = 0; stage < inside.size(); ++stage)
          inside[stage] = inside[stage] + iteration * loop.runs_per_iteration(stage);
        add_loops(phase, loop.loops, step, std::move(inside));
      });
      if (listed != nullptr) leave_stream(*listed);
      // Without interleaving no stage recurs, so skip the update, which is slow for a long list of
      // ops.
      if (phase.interleaving.empty()) continue;
      for (std::size_t stage = 0; stage < layers.size(); ++stage)
        layers[stage] = layers[stage] + loop.times * loop.runs_per_iteration(stage);
    }
  }

  void add_stage(const Phase& phase, std::size_t stage, const Expr& step, const Expr& layer) {
    for (const Op& op : phase.stages[stage].ops) {
      const bool starts_step = workload_.llm && &op == &phase.stages.front().ops.front();
      if (workload_.llm) enter_stream(op);
      located(op.where, op.name, [&] { add(op, step, layer, starts_step); });
      if (workload_.llm) leave_stream(op);
    }
  }

  /// Ops that run on streams together are all prepared before the first.
  void prepare_listed(const Phase& phase, std::size_t stage) {
    for (const std::size_t first = stage;; ++stage) {
      const Op& op = phase.stages[stage].ops.front();
      if (stage == first && op.slot && !op.slot->opens) return;
      add_preloads(phase, phase.stages[stage]);
      located(op.where, op.name, [&] { add_warmup(op); });
      if (!op.slot || op.slot->closes) return;
    }
  }

  void enter_stream(const Op& op) {
    if (!op.slot) return;
    if (op.slot->opens)
      main_.add(Verb::streams, 0, {},
                {op.slot->held_bytes, backend_of(machine_).max_blocks(machine_.stack.library)});
    main_.add(Verb::stream, 0, {}, {op.slot->stream});
    for (const Count stream : op.slot->awaits) main_.add(Verb::await, 0, {}, {stream});
    // A harness may have put a pass over the input first.
    if (op.slot->prefetches && op.tasks.front().shape.traits(op.precision).is_matmul)
      main_.add(Verb::prefetch, 0, {}, {});
  }

  void leave_stream(const Op& op) {
    if (op.slot && op.slot->closes) main_.add(Verb::end, 0, {}, {});
  }

  [[nodiscard]] TaskContext context_of(const Op& op, const Task& task, const Expr& step) const {
    return {&machine_,
            &backend_of(machine_),
            &op,
            {},
            workload_.memory_bytes,
            step,
            task.plan ? &*task.plan : nullptr};
  }

  void add_preloads(const Phase& phase, const Stage& stage) {
    for (const Op& op : stage.ops) {
      if (op.preloads.empty()) continue;
      main_.add(Verb::op, mapped_.trace.ops.size(), {}, {});
      mapped_.trace.ops.push_back({op.name + ".preload", "preload", phase.name});
      mapped_.preloading_ops.push_back(numbers_.at(&op));
      for (const Preload& preload : op.preloads) {
        TaskContext context{&machine_, &backend_of(machine_), &op, {}, workload_.memory_bytes, 0};
        context.operands = {{preload.from.store, preload.bytes}, {preload.to.store, preload.bytes}};
        located(op.where, op.name, [&] { add_calls(map_preload(preload, context)); });
      }
    }
  }

  void add_warmup(const Op& op) {
    if (!op.warmup.empty()) main_.add(Verb::warmup, 0, {}, {});
    for (const Task& task : op.warmup) add_calls(map_with(task, context_of(op, task, 0), 0));
  }

  void add_calls(Mapping mapping) {
    for (Call& call : mapping.calls)
      main_.add(Verb::run, intern(std::move(call.kernel)), {}, std::move(call.arguments));
  }

  void spend(HostWork work, bool applies) {
    if (applies && host_cycles(machine_, work) > 0)
      main_.add(Verb::host, static_cast<std::size_t>(work), {}, {});
  }

  void add_host_work(const Op& op, bool starts_step) {
    spend(HostWork::step, starts_step);
    spend(HostWork::op, true);
    if (const auto host_work = harness_hooks_of(op).host_work) {
      for (const HostWork work : host_work(machine_.stack.harness, op)) spend(work, true);
    }
    spend(HostWork::library, op.strategy == Strategy::library || op.strategy == Strategy::matmuls);
  }

  void add(const Op& op, const Expr& step, const Expr& layer, bool starts_step) {
    const std::size_t number = numbers_.at(&op);
    mapped_.tilings[number].clear();
    main_.add(Verb::op, number, {}, {});
    add_host_work(op, starts_step);
    for (const Task& task : op.tasks) {
      Mapping mapping = map_with(task, context_of(op, task, step), layer);
      mapped_.tilings[number].push_back(mapping.ranked.front().tiling);
      mapped_.occupancies[number] = occupancy_of(mapping.calls[mapping.main_call].kernel);
      if (mapping.host_work) spend(*mapping.host_work, true);
      add_calls(std::move(mapping));
    }
  }

  [[nodiscard]] BlockOccupancy occupancy_of(const Kernel& kernel) const {
    return {kernel.grid.evaluate({}), kernel.resident, std::ssize(machine_.cores)};
  }

  /// Identical kernels are stored once, which also lets `fast` see that they repeat.
  std::size_t intern(Kernel kernel) {
    std::vector<Kernel>& kernels = mapped_.trace.kernels;
    const std::string family = kernel.name;
    for (std::size_t i = 0; i <= kernels.size(); ++i) {
      kernel.name = family + '_' + std::to_string(i + 1);
      if (i < kernels.size() && kernels[i] == kernel) return i;
    }
    kernels.push_back(std::move(kernel));
    return kernels.size() - 1;
  }

  const Machine& machine_;
  const Workload& workload_;
  std::map<const Op*, std::size_t> numbers_;
  MappedWorkload mapped_;
  ProgramBuilder main_;
};

}  // namespace

std::vector<Plan> best_plans(const Machine& machine, const Op& op, const Task& task, Count count) {
  return located(op.where, op.name, [&] {
    return map_with(task, {&machine, &backend_of(machine), &op, {}, 0, 0, nullptr, {}, count}, 0)
        .ranked;
  });
}

Cycles host_cycles(const Machine& machine, HostWork work) {
  return machine.clock.cycles(machine.stack.host.*
                              host_overheads.at(static_cast<std::size_t>(work)));
}

MappedWorkload map_workload(const Machine& machine, const Workload& workload) {
  return Mapper(machine, workload).map();
}

}  // namespace xsim
