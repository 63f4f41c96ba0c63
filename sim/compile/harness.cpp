#include "sim/compile/harness.hpp"

#include <algorithm>

#include "sim/compile/layout.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

template <class Visit>
void for_each_listed_op(Workload& workload, Visit visit) {
  if (workload.llm) return;
  const std::size_t storages = workload.storages.all().size();
  for_each_op(workload, [&](Op& op) {
    OpBuilder builder(op, workload.storages);
    if (op.keys) located(op.where, op.name, [&] { visit(op, builder); });
  });
  if (workload.storages.all().size() > storages) lay_out_tensors(workload);
}

/// Adds the runs of `task` on the other copies of its weights, which are that `operand`.
void add_weight_copies(const Machine& machine, const Task& task, std::size_t operand,
                       OpBuilder& builder) {
  Op& op = builder.op();
  const Count cache = machine.cache_capacity();
  const TaskOperand weights = task.shape.operands(op.precision).at(operand);
  const Count bytes = weights.bytes();
  const Count others = machine.stack.harness.weight_copies - 1;
  const double in_all = real(others) * real(bytes) + real(work_of(op, 0).bytes());
  if (others == 0 || in_all < 0.7 * real(cache)) return;
  const bool is_forgotten = in_all > 1.3 * real(cache);
  if (is_forgotten) op.warmup.clear();
  const Count runs = is_forgotten ? 1 : others;
  for (Count copy = 0; copy < runs; ++copy) {
    Task& run = op.warmup.emplace_back(task);
    run.tensors[operand] = builder.allocate(weights);
  }
}

/// Omits warm-up runs whose data would be evicted before the timed run, or that would evict
/// nothing.
void add_warmup(const Machine& machine, Op& op, OpBuilder& builder) {
  if (work_of(op, 0).bytes() > 24 * machine.cache_capacity()) return;
  op.warmup = op.tasks;
  if (!harness_hooks_of(op).cycles_weights) return;
  for (const Task& task : op.tasks) {
    const std::vector<TaskOperand> operands = task.shape.operands(op.precision);
    const auto weights = std::ranges::find(operands, Content::weights, &TaskOperand::content);
    if (weights != operands.end())
      return add_weight_copies(machine, task, static_cast<std::size_t>(weights - operands.begin()),
                               builder);
  }
}

}  // namespace

void add_harness_tasks(const Harness& harness, Workload& workload) {
  for_each_listed_op(workload, [&](Op& op, OpBuilder& builder) {
    if (const auto add_tasks = harness_hooks_of(op).add_tasks) add_tasks(harness, builder);
  });
}

void add_warmups(const Machine& machine, Workload& workload) {
  if (!machine.stack.harness.warm_caches || machine.cache_capacity() == 0) return;
  for_each_listed_op(workload,
                     [&](Op& op, OpBuilder& builder) { add_warmup(machine, op, builder); });
}

}  // namespace xsim
