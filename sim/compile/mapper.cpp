#include "sim/compile/mapper.hpp"

#include <algorithm>

#include "sim/compile/tiles.hpp"

namespace xsim {
namespace {

Mapping map_with(const Task& task, TaskContext context, const Expr& layer) {
  for (const Tensor& tensor : task.tensors) {
    const Expr choice =
        tensor.choices > 1
            ? random(tensor.seed + layer + context.step * Tensor::seeds_per_step, tensor.choices)
            : Expr(0);
    context.tensors.push_back(tensor.base + layer * tensor.per_layer +
                              context.step * tensor.per_step + choice * tensor.per_choice);
  }
  context.pins = task.tiling;
  return std::visit([&](const auto& shape) { return map_task(shape, context); }, task.shape);
}

class Mapper {
 public:
  Mapper(const Machine& machine, const Workload& workload)
      : machine_(machine), workload_(workload), main_(mapped_.trace.main) {}

  MappedWorkload map() {
    mapped_.trace.source = workload_.source;
    for (const Phase& phase : workload_.phases) {
      main_.loop("token", 0, phase.steps, 1, [&](const Expr& step) {
        for (const Stage& stage : phase.stages) {
          for (const Op& op : stage.ops) located(op.where, op.name, [&] { add_warmup(op); });
          main_.loop(
              workload_.llm ? "layer" : "repeat", 0, stage.layers, 1, [&](const Expr& layer) {
                for (const Op& op : stage.ops) {
                  located(op.where, op.name, [&] {
                    add(op, step, layer, workload_.llm && &op == &phase.stages.front().ops.front());
                  });
                }
              });
        }
      });
    }
    link_and_check(mapped_.trace);
    return std::move(mapped_);
  }

 private:
  void add_warmup(const Op& op) {
    if (!op.warmup.empty()) main_.add(Verb::warmup, 0, {}, {});
    for (const Task& task : op.warmup)
      add_calls(map_with(task, {&machine_, &op, {}, workload_.memory_bytes, 0}, 0));
  }

  void add_calls(Mapping mapping) {
    for (Call& call : mapping.calls)
      main_.add(Verb::run, intern(std::move(call.kernel)), {}, std::move(call.arguments));
  }

  void add_host_work(const Op& op, bool starts_step) {
    const auto spend = [&](HostWork work, bool applies) {
      if (applies && host_cycles(machine_, work) > 0)
        main_.add(Verb::host, static_cast<std::size_t>(work), {}, {});
    };
    const bool is_listed = op.keys.has_value();
    spend(HostWork::step, starts_step);
    spend(HostWork::op, true);
    spend(HostWork::attention, is_listed && op.kind == "attention");
    spend(HostWork::quantised,
          is_listed && op.kind == "matmul" && is_quantised(op.precision.weights));
    spend(HostWork::library, op.strategy == Strategy::library || op.strategy == Strategy::matmuls);
  }

  void add(const Op& op, const Expr& step, const Expr& layer, bool starts_step) {
    std::string& tiling = mapped_.tilings.emplace_back();
    BlockOccupancy& occupancy = mapped_.occupancies.emplace_back();
    main_.add(Verb::op, mapped_.trace.ops.size(), {}, {});
    mapped_.trace.ops.push_back({op.name, op.kind});
    add_host_work(op, starts_step);
    for (const Task& task : op.tasks) {
      Mapping mapping = map_with(task, {&machine_, &op, {}, workload_.memory_bytes, step}, layer);
      tiling += (tiling.empty() ? "" : "; ") + mapping.ranked.front().tiling.text();
      occupancy = occupancy_of(mapping.calls[mapping.main_call].kernel);
      add_calls(std::move(mapping));
    }
  }

  [[nodiscard]] BlockOccupancy occupancy_of(const Kernel& kernel) const {
    return {kernel.grid.evaluate({}), kernel.resident, std::ssize(machine_.cores)};
  }

  /// Alike kernels are stored once, which also lets `fast` see that they repeat.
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
  MappedWorkload mapped_;
  ProgramBuilder main_;
};

}  // namespace

std::vector<Candidate> rank_tilings(const Machine& machine, const Op& op, const Task& task,
                                    Count count) {
  return located(op.where, op.name, [&] {
    return map_with(task, {&machine, &op, {}, 0, 0, {}, count}, 0).ranked;
  });
}

Cycles host_cycles(const Machine& machine, HostWork work) {
  constexpr std::array overheads{&Host::op_overhead, &Host::attention_overhead,
                                 &Host::quantised_overhead, &Host::library_overhead,
                                 &Host::step_overhead};
  return machine.clock.cycles(machine.stack.host.*overheads.at(static_cast<std::size_t>(work)));
}

MappedWorkload map_workload(const Machine& machine, const Workload& workload) {
  return Mapper(machine, workload).map();
}

}  // namespace xsim
