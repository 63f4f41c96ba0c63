#pragma once

#include <functional>

#include "sim/core/parameters.hpp"
#include "sim/workload/workload.hpp"

namespace xsim {

/// What users may write as `op:`.
struct OpKind {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Reads `keys` and gives `op`, whose name and precision are set, its tasks and their tensors.
  std::function<void(const Node& keys, Op& op, Allocator& memory)> build;
};

const std::vector<OpKind>& op_kinds();

/// The range of every dimension.
Accepts<Count> dimension();

}  // namespace xsim
