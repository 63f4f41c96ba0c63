#include "sim/studies/crossover/variant.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {

Variant Variant::at(const Axis& axis, Count value) const {
  Variant changed = *this;
  if (!axis.is_bandwidth()) {
    changed.set(axis.at(value));
    return changed;
  }
  const Machine own = machine();
  const Component& memory = own.main_memory();
  const double factor = real(value) * 1e6 / own.peak_bandwidth();
  if (const auto rate = std::ranges::find(memory.settings, "bandwidth", &Setting::name);
      rate != memory.settings.end()) {
    changed.set(VariedKey{memory.name + ".bandwidth", axis.where}.set_to(
        fmt::format("{:.0f} B/s", factor * parse_bandwidth(rate->text))));
  } else {
    changed.set(VariedKey{memory.name + ".clock", axis.where}.set_to(
        fmt::format("{:.0f} Hz", factor * memory.clock.hertz())));
  }
  return changed;
}

bool Variant::is_undone(const Override& change, const Axis& axis) const {
  if (!axis.is_bandwidth()) return axis.replaces(change, document);
  const std::string memory = lower(machine().main_memory().name);
  const std::string key = canonical_key(change);
  return key == memory + ".clock" || key == memory + ".bandwidth";
}

Workload Variant::workload_at(const Axis& axis, Count value) const {
  return axis.scope == KeyScope::machine ? workload() : at(axis, value).workload();
}

Workload Variant::first_workload(const Axis& axis) const {
  return workload_at(axis, round_up(axis.from, grain(axis)));
}

Machine Variant::machine_at(const Axis& axis, Count value) const {
  return at(axis, value).machine();
}

Count Variant::grain(const Axis& axis) const {
  if (axis.scope == KeyScope::machine)
    return axis.unit == "B" ? std::max<Count>(1, axis.from & -axis.from) : 1;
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
  const Workload sized = workload_at(axis, round_up(std::max<Count>(1, axis.from), any_block));
  for (const Stage& stage : sized.phases.front().stages) {
    for (const Op& op : stage.ops) {
      const Dtype stored = axis.name.ends_with("head_dim") ? op.precision.kv : op.precision.weights;
      grain = std::max(grain, row_grain(stored));
    }
  }
  return grain;
}

Variant Variant::with_op_key(std::string own_name, const std::string& key,
                             const std::string& value) const {
  Variant changed = *this;
  changed.name = std::move(own_name);
  for (Node& op : changed.document.find("ops")->children)
    op.overlay(Node::scalar(key, value, op.where));
  return changed;
}

}  // namespace xsim
