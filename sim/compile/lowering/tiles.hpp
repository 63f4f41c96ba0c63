#pragma once

#include <functional>
#include <optional>

#include "sim/compile/lowering/ranking.hpp"

// What the mappers share: candidate sizes, tile footprints and tile addresses.
namespace xsim {

/// Sizes that cut `extent` into nearly equal multiples of `grain`, largest first.
std::vector<Count> tile_sizes(Count extent, Count grain);

/// The share of each of `parts`, in multiples of `grain`; none if that leaves a part empty.
std::optional<Count> even_share(Count extent, Count parts, Count grain);

/// The ways to use up to `limit` cores along one dimension.
std::vector<Count> split_counts(Count limit);

/// The byte offset of value `index` in a row. For a block format it must start a block.
Expr value_offset(Dtype dtype, const Expr& index);

/// The extent of the tile at `start` that may not pass `end`.
Expr clipped(const Expr& start, Count tile, const Expr& end);
/// As `clipped`, where `start` is a multiple of `tile`. The result is often a constant.
Expr extent_at(const Expr& start, Count tile, Count end);

/// The cost by which plans are ranked. Among plans of similar speed, less traffic wins.
double ranked_cost(double cycles, double transfer_cycles);

/// The cycles that the kernel of `combine_parts` takes besides moving its bytes.
double combine_overhead(Count parts, const Target& target);

/// Charges `instructions` for each of `rows` x `cols` values, without changing them.
void spend_instructions(KernelBuilder& kernel, const Operand& tile, double instructions, Count rows,
                        Count cols);

/// Sums buffer sizes, without overflowing on sizes that could never fit.
class Footprint {
 public:
  void add(Dtype dtype, Count rows, Count cols, Count slots) {
    bytes_ += real(rows) * real(row_bytes(dtype, cols)) * real(slots);
  }
  [[nodiscard]] Count bytes() const { return static_cast<Count>(std::min(bytes_, 0x1p56)); }

 private:
  double bytes_ = 0;
};

struct StreamTile {
  Expr plane;
  Expr row;
  Expr col;
  Expr rows;
  Expr cols;

  /// The tile's region in a matrix at `base` whose rows are `pitch` values apart.
  [[nodiscard]] Region in(const Expr& base, Dtype dtype, Count pitch) const;
};

/// Converts a matmul's operand for a matrix unit that cannot take it as it is stored.
class Widener {
 public:
  Widener() = default;
  Widener(KernelBuilder& kernel, const std::string& name, Dtype stored, ArithmeticPath path,
          Count rows, Count cols, Count slots);
  /// Returns the operand to pass to the matmul.
  Operand widen(KernelBuilder& kernel, const Operand& stored, const Expr& rows,
                const Expr& cols) const;

 private:
  std::optional<Operand> wide_;
};

/// A transposition shuffles each vector once for each bit of a lane's number.
Count transposing_steps(const VectorShape& lanes);
/// Converts a tile of `rows` x `cols` into one of `cols` x `rows`, in so many `steps`.
void transpose(KernelBuilder& kernel, const Operand& into, const Operand& from, const Expr& rows,
               const Expr& cols, Count steps);

/// Sums `parts` fp32 matrices of `rows` x `cols`, one after another in the workspace, into the
/// context's tensor. With `statistics`, they are attention outputs and their softmax statistics
/// follow.
Call combine_parts(Count parts, Count rows, Count cols, bool statistics,
                   const TaskContext& context);

}  // namespace xsim
