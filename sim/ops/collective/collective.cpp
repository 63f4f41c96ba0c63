#include "sim/ops/collective/collective.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

OpKind collective_kind(CollectiveTask::Kind kind, std::string summary) {
  struct Keys {
    Count m, n, chips;
  };
  return make_kind(CollectiveTask{kind}.name(), std::move(summary),
                   Schema<Keys>()
                       .optional("m", &Keys::m, dimension(), "1", "Rows of the result.")
                       .required("n", &Keys::n, dimension(), "Values in a row.")
                       .required("chips", &Keys::chips, accepts::count(2, max_chips),
                                 "Those that take part. The figures are one chip's."),
                   [kind](Keys keys, OpBuilder& builder) {
                     const CollectiveTask task{kind, product(keys.m, keys.n), keys.chips};
                     const TensorRef values =
                         builder.allocate(operands_of(task, builder.precision()).back());
                     builder.add(task, {{0, values}, {1, values}});
                   });
}

const RegisteredOp all_reduce_op{[] {
  return collective_kind(CollectiveTask::Kind::all_reduce,
                         "Each chip gets the sum of all chips' values.");
}};
const RegisteredOp all_gather_op{[] {
  return collective_kind(CollectiveTask::Kind::all_gather,
                         "Each chip has a part of the values, and gets all.");
}};

}  // namespace

std::vector<TaskOperand> operands_of(const CollectiveTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const Count own_parts = task.kind == CollectiveTask::Kind::all_gather ? 1 : task.parts();
  return {{"source", {own_parts, task.part()}, precision.activations},
          {"values", {task.parts(), task.part()}, precision.activations, write}};
}

Work work_of(const CollectiveTask& task, const Precision& precision, Count /*step*/) {
  using enum CollectiveTask::Kind;
  const Count part = row_bytes(precision.activations, task.part());
  const Count whole = row_bytes(precision.activations, task.values);
  const Count others = task.chips - 1;
  return {0, task.kind == all_reduce ? product(task.part(), others) : 0,
          task.kind == all_gather ? part : whole, whole,
          product(part, task.kind == send ? 1 : others, task.kind == all_reduce ? 2 : 1)};
}

std::string signature_of(const CollectiveTask& task) {
  return fmt::format("{} values={} chips={}", task.name(), task.values, task.chips);
}

}  // namespace xsim
