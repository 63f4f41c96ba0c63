#pragma once

#include "sim/ir/graph/op.hpp"
#include "sim/ir/tile/builder.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// What a task's kernels are called with, in terms of the main program's variables.
struct TaskContext {
  const Machine* machine = nullptr;
  const Op* op = nullptr;
  std::vector<Expr> tensors;
  /// Free memory, for partial results and packed operands.
  Expr workspace;
  Expr step;
  Tiling pins{};
  /// How many of the best tilings to list.
  Count candidates = 1;

  /// The context of an auxiliary kernel of this task, which must not use `reserved` bytes of the
  /// workspace.
  [[nodiscard]] TaskContext helper(std::vector<Expr> own_tensors, Count reserved = 0) const {
    return {machine, op, std::move(own_tensors), workspace + round_up(reserved, 4 * KiB), step};
  }
};

struct Candidate {
  Tiling tiling;
  /// The mapper's estimate, used only to rank candidates.
  double cycles = 0;
};

struct Mapping {
  std::vector<Call> calls;
  /// Best first; `calls` implements the best.
  std::vector<Candidate> ranked;
  /// The index of the call that the tiling describes.
  std::size_t main_call = 0;

  void append(const Mapping& other) {
    calls.insert(calls.end(), other.calls.begin(), other.calls.end());
  }
};

}  // namespace xsim
