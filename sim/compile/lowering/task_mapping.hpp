#pragma once

#include "sim/compile/lowering/backend.hpp"
#include "sim/ir/graph/op.hpp"
#include "sim/ir/tile/builder.hpp"

namespace xsim {

struct PlacedOperand {
  std::size_t store = 0;
  Count bytes = 0;
};

/// What a task's kernels are called with, in terms of the main program's variables.
struct TaskContext {
  const Machine* machine = nullptr;
  const Backend* backend = nullptr;
  const Op* op = nullptr;
  std::vector<Expr> tensors;
  /// Free memory, for partial results and packed operands.
  Expr workspace;
  Expr step;
  /// The plan to write. Without one, the best `candidates` that agree with `pins` are listed.
  const Plan* plan = nullptr;
  Tiling pins{};
  Count candidates = 1;
  /// Where each of `tensors` lies; empty if all lie in the main memory.
  std::vector<PlacedOperand> operands{};

  /// The context of an auxiliary kernel of this task, which must not use `reserved` bytes of the
  /// workspace.
  [[nodiscard]] TaskContext helper(std::vector<Expr> own_tensors, Count reserved = 0) const {
    return {machine, backend, op, std::move(own_tensors), workspace + round_up(reserved, 4 * KiB),
            step};
  }
};

struct Mapping {
  /// Best first; `calls` implements the best.
  std::vector<Plan> ranked;
  std::vector<Call> calls{};
  /// The index of the call that the plan describes.
  std::size_t main_call = 0;
  /// The overhead of the library that the calls belong to.
  std::optional<HostWork> host_work{};

  /// Null unless the best plan is of this kind.
  template <class Choices>
  [[nodiscard]] const Choices* best() const {
    return std::any_cast<Choices>(&ranked.front().choices);
  }
  void append(const Mapping& other) {
    calls.insert(calls.end(), other.calls.begin(), other.calls.end());
  }
};

}  // namespace xsim
