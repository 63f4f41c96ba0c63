#include "sim/ops/pointwise/pointwise.hpp"

#include <fmt/format.h>

#include "sim/ops/common/reference.hpp"

namespace xsim {

PointwiseTask pointwise_copy(const PointwiseTask::Input& input, Count values, Dtype dtype) {
  PointwiseTask task{values, {input}};
  const bool is_same = input.values == values && input.dtype == dtype;
  task.outputs = {is_same ? 0 : task.add({.dtype = dtype})};
  return task;
}

std::vector<TaskOperand> operands_of(const PointwiseTask& task, const Precision& /*precision*/) {
  std::vector<TaskOperand> operands;
  operands.reserve(task.outputs.size() + task.inputs.size());
  for (const std::size_t term : task.outputs)
    operands.push_back({"output", {task.values}, task.dtype_of(term), TaskOperand::Access::write});
  for (const PointwiseTask::Input& input : task.inputs)
    operands.push_back({"input", {input.values}, input.dtype});
  return operands;
}

Work work_of(const PointwiseTask& task, const Precision& precision, Count /*step*/) {
  Work work;
  for (const PointwiseTask::Step& step : task.steps)
    work.add({.vector_flops = info(step.function).flops_per_element}, task.values);
  for (const TaskOperand& operand : operands_of(task, precision)) work.add(operand.traffic());
  return work;
}

std::string signature_of(const PointwiseTask& task) {
  std::string text = fmt::format("pointwise n={}", task.values);
  for (const PointwiseTask::Input& input : task.inputs)
    text += fmt::format(" {}:{}", input.values, info(input.dtype).name);
  for (const PointwiseTask::Step& step : task.steps)
    text += fmt::format(" {}({},{}):{}", info(step.function).name, step.left, step.right,
                        info(step.dtype).name);
  return fmt::format("{} out={}", text, fmt::join(task.outputs, ","));
}

void compute_reference(const PointwiseTask& task, const ReferenceContext& run) {
  ValueMatrix terms;
  for (const auto& [count, dtype] : task.inputs) {
    const Values stored = run.tensor(task.outputs.size() + terms.size(), dtype, count).get(0);
    Values& values = terms.emplace_back(task.values);
    for (Count i = 0; i < task.values; ++i) values[i] = stored[product(i, count) / task.values];
  }
  for (const PointwiseTask::Step& step : task.steps)
    terms.push_back(each_value(step.function, terms[step.left], terms[step.right]));
  for (std::size_t i = 0; i < task.outputs.size(); ++i)
    run.tensor(i, task.dtype_of(task.outputs[i]), task.values).set(0, terms[task.outputs[i]]);
}

}  // namespace xsim
