#include "sim/mapping/mapper.hpp"

#include <algorithm>

#include "sim/mapping/target.hpp"

namespace xsim {
namespace {

class Mapper {
 public:
  Mapper(const Machine& machine, const Workload& workload)
      : machine_(machine), workload_(workload), main_(mapped_.trace.main) {}

  MappedWorkload map() {
    mapped_.trace.source = workload_.source;
    for (const Phase& phase : workload_.phases) {
      main_.loop("token", 0, phase.steps, 1, [&](const Expr& step) {
        for (const Stage& stage : phase.stages) {
          main_.loop(workload_.llm ? "layer" : "repeat", 0, stage.layers, 1,
                     [&](const Expr& layer) {
                       for (const Op& op : stage.ops) {
                         located(op.where, op.name, [&] { add(op, step, layer); });
                       }
                     });
        }
      });
    }
    link_and_check(mapped_.trace);
    return std::move(mapped_);
  }

 private:
  void add(const Op& op, const Expr& step, const Expr& layer) {
    std::string& tiling = mapped_.tilings.emplace_back();
    main_.add(Verb::op, mapped_.trace.ops.size(), {}, {});
    mapped_.trace.ops.push_back({op.name, op.kind});
    for (const Task& task : op.tasks) {
      TaskContext context{&machine_, &op, {}, workload_.memory_bytes, step};
      for (const Tensor& tensor : task.tensors) {
        context.tensors.push_back(tensor.base + layer * tensor.per_layer + step * tensor.per_step);
      }
      Mapping mapping =
          std::visit([&](const auto& shape) { return map_task(shape, context); }, task.shape);
      tiling += (tiling.empty() ? "" : "; ") + mapping.summary;
      for (Call& call : mapping.calls) {
        main_.add(Verb::run, intern(std::move(call.kernel)), {}, std::move(call.arguments));
      }
    }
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

MappedWorkload map_workload(const Machine& machine, const Workload& workload) {
  return Mapper(machine, workload).map();
}

}  // namespace xsim
