#pragma once

#include "sim/studies/common/scenario.hpp"
#include "sim/studies/crossover/axis.hpp"
#include "sim/studies/crossover/offload.hpp"

namespace xsim {

/// One way to run a workload.
struct Variant : Scenario {
  std::string name{};
  /// Set if the machine `host_config` hands the work over.
  std::optional<Offload> offload{};
  std::string host_config{};

  /// Tells apart the variants of one name on one machine: the op of a list, or the row of a map.
  std::string part{};

  [[nodiscard]] Variant at(const Axis& axis, Count value) const;
  /// Whether each value of the axis undoes `change`.
  [[nodiscard]] bool is_undone(const Override& change, const Axis& axis) const;
  [[nodiscard]] Workload workload_at(const Axis& axis, Count value) const;
  /// The workload at the first axis value that its dtypes allow.
  [[nodiscard]] Workload first_workload(const Axis& axis) const;
  [[nodiscard]] Machine machine_at(const Axis& axis, Count value) const;
  /// The values of the axis must be multiples of this, for its dtypes' blocks.
  [[nodiscard]] Count grain(const Axis& axis) const;
  /// With `key` set in each op.
  [[nodiscard]] Variant with_op_key(std::string own_name, const std::string& key,
                                    const std::string& value) const;
};

/// A variant against its baseline.
struct Contest {
  /// What is being chosen, such as "precision" or "threads".
  std::string question;
  /// The op being compared; empty for a whole workload.
  std::string op;
  Variant baseline;
  Variant variant;
};

}  // namespace xsim
