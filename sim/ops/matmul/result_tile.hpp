#pragma once

#include "sim/compile/lowering/tiles.hpp"
#include "sim/ops/matmul/matmul.hpp"

namespace xsim {

/// The output stage of a matmul kernel: a tile of sums gets its epilogue, is rounded, and is
/// stored.
class ResultTile {
 public:
  struct Form {
    Count rows = 1;
    Count cols = 1;
    Count slots = 1;
    Dtype sums = Dtype::fp32;
    /// The tile is one part of a split k, which stays in fp32 and goes to the workspace.
    bool is_partial = false;
    bool in_registers = false;
  };

  /// Declares kernel parameters, so construct it before adding any statement.
  ResultTile(KernelBuilder& kernel, const MatmulTask& task, const Form& form,
             const TaskContext& context);
  /// The buffer space that the output stage takes besides the sums, and the cycles of its vector
  /// command.
  static void add_room(Footprint& room, const MatmulTask& task, const Form& form,
                       Dtype activations);
  static double cycles(const Target& target, const MatmulTask& task, const Form& form);

  /// `tile.row` counts over the parts of k, the batch and m.
  void store(const Operand& sums, StreamTile tile);

 private:
  KernelBuilder* kernel_;
  MatmulTask task_;
  Dtype dtype_;
  bool is_rewritten_;
  Expr output_, extra_;
  Operand out_, addend_;
};

}  // namespace xsim
