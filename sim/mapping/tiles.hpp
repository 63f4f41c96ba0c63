#pragma once

#include <functional>
#include <optional>

#include "sim/mapping/target.hpp"

// What the mappers share: candidate sizes, the ranking, and loops over tiles.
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

/// Among plans of about one speed, the one with less traffic wins.
double ranked_cost(double cycles, double transfer_cycles, bool reads_once);

/// The cycles that the kernel of `combine_parts` takes besides moving its bytes.
double combine_overhead(Count parts, const Target& target);

/// Keeps the cheapest plan that fits, and the least room that any plan needed.
template <class Plan>
class Ranking {
 public:
  explicit Ranking(const Target& target) : target_(&target) {}

  bool fits(Count bytes) {
    least_bytes_ = std::min(least_bytes_, bytes);
    return bytes <= target_->scratchpad_bytes;
  }
  [[nodiscard]] bool could_win(double cost) const { return !best_ || cost < cost_; }
  void offer(const Plan& plan, double cost) {
    if (!could_win(cost)) return;
    best_ = plan;
    cost_ = cost;
  }
  [[nodiscard]] const Plan& winner(const Op& op) const {
    if (!best_) target_->refuse(op.name, least_bytes_);
    return *best_;
  }

 private:
  const Target* target_;
  std::optional<Plan> best_;
  double cost_ = 0;
  Count least_bytes_ = INT64_MAX;
};

/// Counts the room that buffers take, without wrapping on sizes that could never fit.
class Footprint {
 public:
  void add(Dtype dtype, Count rows, Count cols, Count slots) {
    bytes_ += real(rows) * real(row_bytes(dtype, cols)) * real(slots);
  }
  [[nodiscard]] Count bytes() const { return static_cast<Count>(std::min(bytes_, 0x1p62)); }

 private:
  double bytes_ = 0;
};

/// Tiles of `planes` matrices that stream through the cores, taken in turn.
struct StreamTiling {
  Count planes = 1;
  Count rows = 1;
  Count cols = 1;
  Count tile_rows = 1;
  Count tile_cols = 1;
  Count slots = 1;

  [[nodiscard]] Count tiles() const {
    return product(planes, ceil_div(rows, tile_rows), ceil_div(cols, tile_cols));
  }
  [[nodiscard]] std::string summary() const;
};

struct StreamTile {
  Expr plane;
  Expr row;
  Expr col;
  Expr rows;
  Expr cols;

  /// Where it lies in a matrix at `base` whose rows are `pitch` values apart.
  [[nodiscard]] Region in(const Expr& base, Dtype dtype, Count pitch) const;
};

/// The room that a tile of these rows and columns needs, with this many slots.
using StreamFootprint = std::function<Count(Count rows, Count cols, Count slots)>;

/// Picks tiles large enough to keep the memory busy and small enough to reach every core. With
/// `whole_rows` it gives none if a row does not fit.
std::optional<StreamTiling> choose_stream_tiling(StreamTiling tiling, Dtype dtype, bool whole_rows,
                                                 const Target& target, const Op& op,
                                                 const StreamFootprint& footprint);

void for_each_tile(KernelBuilder& kernel, const StreamTiling& tiling,
                   const std::function<void(const StreamTile&)>& body);

/// Sums `parts` fp32 matrices of `rows` x `cols`, one after another in the workspace, into
/// `output`. With `statistics`, they are attention outputs and their softmax statistics follow.
Call combine_parts(Count parts, Count rows, Count cols, bool statistics, const Expr& output,
                   const TaskContext& context);

}  // namespace xsim
