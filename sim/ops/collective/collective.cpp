#include "sim/ops/collective/collective.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

OpKind collective_kind(CollectiveTask::Kind kind, std::string name, std::string summary) {
  struct Keys {
    Count m, n, chips, nodes;
    std::optional<Collectives::Library> library;
  };
  return make_kind(
      std::move(name), std::move(summary),
      Schema<Keys>()
          .optional("m", &Keys::m, dimension(), "1", "Rows of a chip's whole buffer.")
          .required("n", &Keys::n, dimension(), "Values in a row.")
          .required("chips", &Keys::chips, accepts::count(2, max_chips),
                    "Those that take part. The figures are one chip's.")
          .derived("nodes", &Keys::nodes, accepts::count(1, max_chips), "as few as hold the chips",
                   "The nodes that the chips are spread over.")
          .derived("library", &Keys::library, accepts_collective_library(), "stack.collectives",
                   "The software that picks the algorithm and the protocol."),
      [kind](Keys keys, OpBuilder& builder) {
        const CollectiveTask task{kind, product(keys.m, keys.n), keys.chips, keys.nodes,
                                  keys.library};
        if (kind != CollectiveTask::Kind::all_reduce && kind != CollectiveTask::Kind::all_gather) {
          builder.add(task);
          return;
        }
        const TensorRef values = builder.allocate(operands_of(task, builder.precision()).back());
        builder.add(task, {{0, values}, {1, values}});
      });
}

const RegisteredOp all_reduce_op{[] {
  return collective_kind(CollectiveTask::Kind::all_reduce, "all_reduce",
                         "Each chip gets the sum of all chips' values.");
}};
const RegisteredOp all_gather_op{[] {
  return collective_kind(CollectiveTask::Kind::all_gather, "all_gather",
                         "Each chip has a part of the values, and gets all.");
}};
const RegisteredOp reduce_scatter_op{[] {
  return collective_kind(CollectiveTask::Kind::reduce_scatter, "reduce_scatter",
                         "Each chip gets a part of the sum of all chips' values.");
}};
const RegisteredOp all_to_all_op{[] {
  return collective_kind(CollectiveTask::Kind::all_to_all, "all_to_all",
                         "Each chip has a part for each other, and gets one from each.");
}};
const RegisteredOp send_receive_op{[] {
  return collective_kind(CollectiveTask::Kind::send, "send_receive",
                         "Each chip sends its values to the next, or to the next node if there "
                         "are several, and gets those of the one before.");
}};

}  // namespace

std::vector<TaskOperand> operands_of(const CollectiveTask& task, const Precision& precision) {
  using enum CollectiveTask::Kind;
  return {
      {"source", {task.kind == all_gather ? 1 : task.parts(), task.part()}, precision.activations},
      {"values",
       {task.kind == reduce_scatter ? 1 : task.parts(), task.part()},
       precision.activations,
       TaskOperand::Access::write}};
}

Work work_of(const CollectiveTask& task, const Precision& precision, Count /*step*/) {
  using enum CollectiveTask::Kind;
  const Count part = row_bytes(precision.activations, task.part());
  const Count whole = row_bytes(precision.activations, task.values);
  const Count others = task.chips - 1;
  const bool adds = task.kind == all_reduce || task.kind == reduce_scatter;
  Work work{0, adds ? product(task.part(), others) : 0, task.kind == all_gather ? part : whole,
            task.kind == reduce_scatter ? part : whole,
            product(part, task.kind == send ? 1 : others)};
  // A one-shot all-reduce of two chips sends the values without the parts' padding.
  if (task.kind == all_reduce) {
    work.link_bytes = std::min(product(work.link_bytes, 2), product(whole, others));
    work.saved_link_bytes = std::max<Count>(0, work.link_bytes - whole);
  }
  return work;
}

std::string signature_of(const CollectiveTask& task) {
  std::string text = fmt::format("{} values={} chips={}", task.name(), task.values, task.chips);
  if (task.nodes > 0) text += fmt::format(" nodes={}", task.nodes);
  if (task.library)
    text += " library=" +
            accepts_collective_library().words.at(static_cast<std::size_t>(*task.library));
  return text;
}

}  // namespace xsim
