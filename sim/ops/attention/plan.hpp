#pragma once

#include "sim/compile/lowering/tiles.hpp"
#include "sim/ops/attention/attention.hpp"

namespace xsim {

/// How attention is spread over the cores and cut into tiles. A work item is one KV head of one
/// sequence, with all the query heads that share it, or a split of that.
struct AttentionPlan {
  /// Tokens in a tile of queries, and in a tile of keys or values.
  Count q_tile = 1;
  Count kv_tile = 1;
  /// Splits that share the query tiles round-robin, and splits that each take a range of keys.
  Count q_splits = 1;
  Count kv_splits = 1;
  /// Slots for keys and for values. If they are kept, all of an item's tiles have one.
  Count kv_slots = 1;
  bool keeps_kv = false;
  Count buffering = 1;
  ArithmeticPath path;
  /// Set on the lanes of an NPU, which may transpose each tile of keys as a matmul does its
  /// weights.
  bool may_transpose = false;
  bool transposes = false;
  /// The lanes multiply in the dtype of their first operand, so this makes them use the path's.
  bool widens_queries = false;
  /// The blocks that share the items round-robin, unless each item is a block of a grid.
  Count threads = 1;
  bool is_grid = false;
  Count resident = 1;
  /// In a grid: the sets of heads whose items run together.
  Count section = 1;
  /// The query heads that share a block, and the rows that it works through even if it has fewer.
  Count heads = 1;
  Count padded_rows = 1;
  double score_instructions = 0;
  double cache_instructions = 0;
  double block_instructions = 0;

  [[nodiscard]] Count rows() const { return std::max(q_tile * heads, padded_rows); }

  [[nodiscard]] Tiling keys() const;
  [[nodiscard]] Count weight_slots() const { return is_grid ? 1 : buffering; }
  /// The slots of the buffers that live as long as a tile of queries.
  [[nodiscard]] Count query_slots() const { return is_grid ? 1 : buffering; }
};

/// The values that the cache holds for one token and KV head.
inline Count cached_width(const AttentionTask& task) {
  return task.head_dim + (task.values_in_keys ? 0 : task.value_width());
}

/// The footprint of a block's buffers: those that are loaded, and those that may lie in registers.
std::pair<Count, Count> attention_room(const AttentionTask& task, const AttentionPlan& plan,
                                       const Precision& precision);

/// Estimates for one tile of keys, in cycles.
struct AttentionStep {
  AttentionStep(const Target& target, const Precision& precision, const AttentionPlan& plan,
                Count rows, Count width, Count head_dim);

  /// The busier unit's occupancy, the step's latency alone, and the part of that latency which the
  /// next step must wait for.
  double busy;
  double chain;
  double serial;
};

/// The lanes for dot products, and otherwise the matrix units if they have the dtype.
Target attention_target(const TaskContext& context, bool as_dots);

/// What holds the keys and values that several tiles of queries use.
enum class KvReuse { in_scratchpad, in_caches };

// One plan serves all steps, over which the cache may grow to its capacity. As dot products, a tile
// has one token.
/// A block on each core loops over its items.
void rank_attention_plans(const AttentionTask& task, const TaskContext& context, Ranking& ranking,
                          KvReuse reuse);
/// Each item is a block.
void rank_grid_attention_plans(const AttentionTask& task, const TaskContext& context,
                               Ranking& ranking, bool as_dots);

}  // namespace xsim
