#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// An exchange among chips that all do the same. Tensors: the source and the result.
struct CollectiveTask {
  enum class Kind { all_reduce, all_gather, send };
  static constexpr std::array<std::string_view, 3> names{"all_reduce", "all_gather", "send"};

  Kind kind = Kind::all_reduce;
  /// The values in the result, on each chip.
  Count values = 1;
  Count chips = 2;

  [[nodiscard]] std::string name() const {
    return std::string(names.at(static_cast<std::size_t>(kind)));
  }
  /// The result is cut into this many parts, of `part()` values.
  [[nodiscard]] Count parts() const { return kind == Kind::send ? 1 : chips; }
  [[nodiscard]] Count part() const { return ceil_div(values, parts()); }
};

// A collective has no reference: a trace does not say which values come from the other chips.
std::vector<TaskOperand> operands_of(const CollectiveTask& task, const Precision& precision);
Work work_of(const CollectiveTask& task, const Precision& precision, Count step);
std::string signature_of(const CollectiveTask& task);
Mapping map_task(const CollectiveTask& task, const TaskContext& context);

}  // namespace xsim
