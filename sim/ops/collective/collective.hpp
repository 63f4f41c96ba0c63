#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// An exchange among chips that all do the same. Tensors: the source and the result.
struct CollectiveTask {
  enum class Kind { all_reduce, all_gather, send, reduce_scatter, all_to_all };
  static constexpr std::array<std::string_view, 5> names{"all_reduce", "all_gather", "send",
                                                         "reduce_scatter", "all_to_all"};

  Kind kind = Kind::all_reduce;
  /// The values in the larger of a chip's source and result.
  Count values = 1;
  Count chips = 2;
  /// 0 for as few as hold the chips.
  Count nodes = 0;
  /// If absent, the stack's.
  std::optional<Collectives::Library> library{};

  [[nodiscard]] std::string name() const {
    return std::string(names.at(static_cast<std::size_t>(kind)));
  }
  /// No value is passed on, or added to another.
  [[nodiscard]] bool is_point_to_point() const {
    return kind == Kind::send || kind == Kind::all_to_all;
  }
  /// The values are cut into this many parts, of `part()` each.
  [[nodiscard]] Count parts() const { return kind == Kind::send ? 1 : chips; }
  [[nodiscard]] Count part() const { return ceil_div(values, parts()); }
};

// A collective has no reference: a trace does not say which values come from the other chips.
std::vector<TaskOperand> operands_of(const CollectiveTask& task, const Precision& precision);
Work work_of(const CollectiveTask& task, const Precision& precision, Count step);
std::string signature_of(const CollectiveTask& task);
Mapping map_task(const CollectiveTask& task, const TaskContext& context);

}  // namespace xsim
