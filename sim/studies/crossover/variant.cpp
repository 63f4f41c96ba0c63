#include "sim/studies/crossover/variant.hpp"

#include <algorithm>

#include "sim/frontend/op_changes.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

Override setting(const Axis& axis, Count value) {
  return parse_override(axis.name + '=' + axis.text(value), axis.where.source);
}

}  // namespace

Workload Variant::workload_at(const Axis& axis, Count value) const {
  Node sized = document;
  WorkloadChanges own = changes;
  if (axis.kind == Axis::Kind::llm) own.overrides.push_back(setting(axis, value));
  if (axis.kind == Axis::Kind::op)
    change_ops(sized, {{axis.name}, Node::scalar("", axis.text(value), axis.where)});
  return build_workload(std::move(sized), own);
}

Machine Variant::machine_at(const Axis& axis, Count value) const {
  std::vector<Override> own = machine_changes;
  if (axis.kind == Axis::Kind::hardware) own.push_back(setting(axis, value));
  return load_machine(config, own);
}

Count Variant::grain(const Axis& axis) const {
  if (axis.kind == Axis::Kind::hardware) return axis.unit == "B" ? axis.from & -axis.from : 1;
  constexpr std::array row_lengths{"k",
                                   "size",
                                   "hidden",
                                   "intermediate",
                                   "head_dim",
                                   "llm.hidden_size",
                                   "llm.intermediate_size",
                                   "llm.head_dim"};
  if (std::ranges::count(row_lengths, axis.name) == 0) return 1;
  constexpr Count any_block = 256;
  Count grain = 1;
  const Workload workload = workload_at(axis, round_up(std::max<Count>(1, axis.from), any_block));
  for (const Stage& stage : workload.phases.front().stages) {
    for (const Op& op : stage.ops) {
      const Dtype stored = axis.name.ends_with("head_dim") ? op.precision.kv : op.precision.weights;
      grain = std::max(grain, row_grain(stored));
    }
  }
  return grain;
}

Variant Variant::with(std::string own_name, const std::string& key,
                      const std::string& value) const {
  Variant changed = *this;
  changed.name = std::move(own_name);
  for (Node& op : changed.document.find("ops")->children)
    op.overlay(Node::scalar(key, value, op.where));
  return changed;
}

}  // namespace xsim
